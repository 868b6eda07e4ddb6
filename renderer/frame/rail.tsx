import { List, Settings, TriangleAlert, type LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { showScreen, useNavigation, type Screen } from './navigation.ts'
import styles from './rail.module.css'

const ITEMS: [Screen, LucideIcon][] = [
  ['sessions', List],
  ['failures', TriangleAlert],
  ['settings', Settings],
]

export function Rail(): ReactNode {
  const { t } = useTranslation()
  const current = useNavigation(({ place }) => place.screen)
  return (
    <nav className={styles.rail} aria-label={t('screens.label')}>
      {ITEMS.map(([screen, Icon]) => (
        <button key={screen} aria-current={screen === current ? 'page' : undefined} onClick={() => showScreen(screen)}>
          <Icon />
          {t(`screens.${screen}`)}
        </button>
      ))}
    </nav>
  )
}
