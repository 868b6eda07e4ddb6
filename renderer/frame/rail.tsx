import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { SCREENS } from '#shared/screens.ts'
import { useInbox } from '../inbox/use-inbox.ts'
import { showScreen, useNavigation } from '../window/navigation.ts'
import styles from './rail.module.css'
import { SCREEN_PARTS } from './screens.ts'

export function Rail(): ReactNode {
  const { t } = useTranslation()
  const current = useNavigation(({ place }) => place.screen)
  const { count: waiting } = useInbox()
  return (
    <nav className={styles.rail} aria-label={t('screens.label')}>
      {SCREENS.map((screen) => {
        const { Icon } = SCREEN_PARTS[screen]
        return (
          <button
            key={screen}
            aria-current={screen === current ? 'page' : undefined}
            onClick={() => showScreen(screen)}
          >
            <Icon />
            {t(`screens.${screen}`)}
            {screen === 'inbox' && waiting > 0 && <span className={styles.badge}>{waiting}</span>}
          </button>
        )
      })}
    </nav>
  )
}
