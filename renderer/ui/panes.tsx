import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { Group, Panel, Separator, useDefaultLayout } from 'react-resizable-panels'
import styles from './panes.module.css'

const LEAST_PX = { start: 200, end: 270 }

interface Props {
  /** The sizes are remembered under this name. */
  id: string
  /** Which end the narrow pane is at. */
  at: 'start' | 'end'
  sizePx: number
  /** Without one, the work area has all the room. */
  side: ReactNode
  children: ReactNode
}

/** A work area with a narrow pane beside it. */
export function Panes({ id, at, sizePx, side, children }: Props): ReactNode {
  const { t } = useTranslation()
  const { defaultLayout, onLayoutChanged } = useDefaultLayout({ id, onlySaveAfterUserInteractions: true })
  const narrow = (
    <Panel
      id={`${id}-side`}
      className={styles.side}
      defaultSize={Math.max(LEAST_PX[at], sizePx * Math.min(1.25, window.innerWidth / 1440))}
      minSize={LEAST_PX[at]}
      maxSize={at === 'start' ? 420 : '65%'}
    >
      {side}
    </Panel>
  )
  return (
    <Group id={id} defaultLayout={defaultLayout} onLayoutChanged={onLayoutChanged}>
      {at === 'start' && side && narrow}
      {at === 'start' && side && <Separator className={styles.separator} aria-label={t('resize')} />}
      <Panel id={`${id}-work`} className={styles.work} minSize={360}>
        {children}
      </Panel>
      {at === 'end' && side && <Separator className={styles.separator} aria-label={t('resize')} />}
      {at === 'end' && side && narrow}
    </Group>
  )
}

/** Stands in a narrow pane that has nothing to show yet. */
export function SideHint({ children }: { children: ReactNode }): ReactNode {
  return <p className={`dim ${styles.hint}`}>{children}</p>
}
