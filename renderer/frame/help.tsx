import { Fragment, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { NUMBERED_SCREENS } from '#shared/screens.ts'
import { Dialog } from '../ui/dialog.tsx'
import { MOD } from '../ui/use-keys.ts'
import { useNavigation } from '../window/navigation.ts'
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

const IN_REVIEW = {
  lines: ['J', 'K'],
  changes: ['N', 'P'],
  files: [']', '['],
  comment: ['C'],
  removed: ['Shift C'],
  layout: ['U'],
  renew: ['R'],
  send: ['S'],
} as const

const EVERYWHERE = ['search', 'screens', 'landmarks', 'history'] as const

export function Help(): ReactNode {
  const { t } = useTranslation()
  const isReview = useNavigation(({ place }) => place.isReview)
  const inReview = isReview ? (Object.keys(IN_REVIEW) as (keyof typeof IN_REVIEW)[]) : []
  const others = isReview ? EVERYWHERE : (Object.keys(SHORTCUTS) as (keyof typeof SHORTCUTS)[])
  const rows = [
    ...inReview.map((name) => ({ label: t(`review.keys.${name}`), keys: IN_REVIEW[name] })),
    ...others.map((name) => ({ label: t(`help.${name}`), keys: SHORTCUTS[name] })),
  ]
  return (
    <Dialog title={t('commands.help')} onClose={closeOverlay}>
      <dl className={styles.keys}>
        {rows.map(({ label, keys }) => (
          <Fragment key={label}>
            <dt>{label}</dt>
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
