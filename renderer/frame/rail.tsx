import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { SCREENS } from '#shared/screens.ts'
import { useCall } from '../engine/queries.ts'
import { showScreen, useNavigation } from '../window/navigation.ts'
import styles from './rail.module.css'
import { SCREEN_PARTS } from './screens.ts'

export function Rail(): ReactNode {
  const { t } = useTranslation()
  const current = useNavigation(({ place }) => place.screen)
  const items = useCall('inbox', []).data?.items ?? []
  const isCalm = items.every(({ group }) => group === 'finished')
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
            {screen === 'inbox' && items.length > 0 && (
              <span className={styles.badge} data-calm={isCalm || undefined}>
                {items.length}
              </span>
            )}
          </button>
        )
      })}
    </nav>
  )
}
