import { Fragment, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { NUMBERED_SCREENS } from '#shared/screens.ts'
import { Dialog } from '../ui/dialog.tsx'
import { MOD } from '../ui/use-keys.ts'
import { closeOverlay } from '../window/overlays.ts'
import styles from './help.module.css'

const SHORTCUTS = {
  search: [`${MOD} K`],
  open: [`${MOD} O`],
  screens: [`${MOD} 1–${NUMBERED_SCREENS.length}`],
  landmarks: ['F6'],
  find: ['/'],
  rows: ['J', 'K'],
  failures: ['N', 'P'],
  share: ['C'],
  zoom: ['W', 'S'],
  pan: ['A', 'D'],
  fit: ['F'],
  deselect: ['Esc'],
  rename: ['F2'],
  pin: ['Shift T'],
  archive: ['Shift E'],
  history: ['Alt ←', 'Alt →'],
} as const

export function Help(): ReactNode {
  const { t } = useTranslation()
  return (
    <Dialog title={t('commands.help')} onClose={closeOverlay}>
      <dl className={styles.keys}>
        {Object.entries(SHORTCUTS).map(([name, keys]) => (
          <Fragment key={name}>
            <dt>{t(`help.${name as keyof typeof SHORTCUTS}`)}</dt>
            <dd>
              {keys.map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dd>
          </Fragment>
        ))}
      </dl>
    </Dialog>
  )
}
