import {
  ChartColumn,
  HeartPulse,
  Inbox,
  LayoutGrid,
  List,
  Settings,
  TriangleAlert,
  type LucideIcon,
} from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useInbox } from '../inbox/use-inbox.ts'
import { showScreen, useNavigation, type Screen } from './navigation.ts'
import styles from './rail.module.css'

const ITEMS: [Screen, LucideIcon][] = [
  ['sessions', List],
  ['failures', TriangleAlert],
  ['usage', ChartColumn],
  ['health', HeartPulse],
  ['agents', LayoutGrid],
  ['inbox', Inbox],
  ['settings', Settings],
]

export function Rail(): ReactNode {
  const { t } = useTranslation()
  const current = useNavigation(({ place }) => place.screen)
  const { count: waiting } = useInbox()
  return (
    <nav className={styles.rail} aria-label={t('screens.label')}>
      {ITEMS.map(([screen, Icon]) => (
        <button key={screen} aria-current={screen === current ? 'page' : undefined} onClick={() => showScreen(screen)}>
          <Icon />
          {t(`screens.${screen}`)}
          {screen === 'inbox' && waiting > 0 && <span className={styles.badge}>{waiting}</span>}
        </button>
      ))}
    </nav>
  )
}
