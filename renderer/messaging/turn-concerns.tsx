import type { ReactNode, SyntheticEvent } from 'react'
import type { Anchor } from '#shared/concerns.ts'
import { useCall } from '../engine/queries.ts'
import { useViewing } from '../window/viewing.ts'
import { BorneOutLine, ConcernCard, type Concerned } from './concern-card.tsx'
import styles from './turn-concerns.module.css'

interface Props {
  session: Concerned
  /** Which of the session's concerns and claims belong here. */
  where: (anchor: Anchor) => boolean
  onShow?: (rowId: number) => void
}

/** In a list, a press on a card is not one on its row. */
function keep(event: SyntheticEvent): void {
  event.stopPropagation()
}

/** The concerns of a part of a session, such as a turn, and its claims that are borne out. */
export function TurnConcerns({ where, ...props }: Props): ReactNode {
  const { data } = useCall('concerns', [props.session.key])
  const [concerns, borneOut] = [data?.concerns.filter(where) ?? [], data?.borneOut.filter(where) ?? []]
  if (concerns.length + borneOut.length === 0) return null
  return (
    <div className={styles.concerns} onClick={keep} onDoubleClick={keep}>
      {concerns.map((concern) => (
        <ConcernCard key={concern.id} concern={concern} {...props} />
      ))}
      {borneOut.map((claim) => (
        <BorneOutLine key={`${claim.rowId} ${claim.checked}`} claim={claim} {...props} />
      ))}
    </div>
  )
}

/** The same, for the session whose view the caller is in. */
export function ViewedConcerns({ where }: Pick<Props, 'where'>): ReactNode {
  const { key, jump, set } = useViewing()
  const overview = useCall('overview', [key]).data
  function show(rowId: number): void {
    jump(rowId)
    set({ inspects: rowId })
  }
  return overview && <TurnConcerns session={{ ...overview, key }} where={where} onShow={show} />
}
