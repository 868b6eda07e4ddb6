import { useEffect, useEffectEvent, useState, type AriaAttributes, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { ConversationItem } from '#shared/conversation.ts'
import type { Overview } from '#shared/session.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { useWindow } from '../engine/use-window.ts'
import { NothingYet } from '../ledger/ledger.tsx'
import { UNLOGGED } from '../ledger/live-rows.ts'
import { RowContent } from '../ledger/row-view.tsx'
import { useSent } from '../ledger/use-sent.ts'
import { placeOfMatch } from '../text/matches.ts'
import { Broken } from '../ui/empty.tsx'
import { VirtualList, type Target } from '../ui/virtual-list.tsx'
import { useKept } from '../window/kept.ts'
import { openChild } from '../window/navigation.ts'
import { soughtIn } from '../window/place.ts'
import { conversationViewOf, useViewing } from '../window/viewing.ts'
import styles from './conversation.module.css'
import { withLive } from './live-items.ts'
import { Said } from './said.tsx'
import { StepsLine } from './steps-line.tsx'
import { TurnEnd } from './turn-end.tsx'

/** The row that an item selects. */
function rowIdOf(item: ConversationItem): number | undefined {
  const id = item.kind === 'steps' ? undefined : item.kind === 'end' ? item.error?.id : item.row.id
  return id === UNLOGGED ? undefined : id
}

interface Props {
  overview: Overview
  /** The first row that the user has not read. The conversation opens there, and without one at its end. */
  firstUnread?: number
}

export function Conversation({ overview, firstUnread }: Props): ReactNode {
  const { t } = useTranslation()
  const viewing = useViewing()
  const { key, rowId: selected, reveals, inherited, unfolded, latest, set } = viewing
  const view = conversationViewOf(viewing)
  const { liveId, origin, reading, ownFrom } = overview
  const window = useWindow('conversation', [key, view])
  const answers = useCall('liveAnswers', liveId === undefined ? undefined : [liveId]).data ?? []
  const isAtEnd = window.start + window.items.length === window.total && !reading
  const { items, thought } = withLive(window.items, isAtEnd ? answers : [])
  const sent = useSent(liveId)

  const [target, setTarget] = useState<Target>()
  // Back comes to where the reader was, and not to this row again.
  const [isPlaced, setPlaced] = useKept('conversation placed', false)
  const wanted = reveals ? selected : isPlaced || selected !== undefined ? undefined : firstUnread
  // In a long log the row may not have been read yet, so it is looked for again as rows arrive.
  const reveal = useEffectEvent(async (signal: AbortSignal) => {
    if (wanted === undefined) return
    if (wanted < ownFrom - 1 && !inherited) return set({ inherited: true })
    const place = await api.placeInConversation(key, view, wanted).catch(() => undefined)
    if (signal.aborted || !place) return
    if ('unfold' in place) return set({ unfolded: [...unfolded, place.unfold] })
    const sought = soughtIn(latest())
    setTarget({ index: place.index, atTop: !reveals, spot: (row) => placeOfMatch(row, sought) })
    setPlaced(true)
    set({ reveals: false })
  })
  // The list must have the rows that the index counts.
  const isCurrent = !window.isOutdated
  const progress = reading && window.total
  useEffect(() => {
    const outdated = new AbortController()
    if (isCurrent) void reveal(outdated.signal)
    return () => outdated.abort()
  }, [wanted, progress, isCurrent, inherited, unfolded])

  function pick(item: ConversationItem): void {
    if (item.kind !== 'steps') return set({ rowId: rowIdOf(item), reveals: false })
    if (item.id === UNLOGGED) return
    set({ unfolded: item.isOpen ? unfolded.filter((id) => id !== item.id) : [...unfolded, item.id] })
  }

  function open(item: ConversationItem): void {
    if (item.kind === 'steps' || item.kind === 'end') return
    if (item.row.kind === 'cut') set({ inherited: !inherited, reveals: true })
    else if (item.row.kind === 'call' && item.row.children?.[0]) openChild(item.row.children[0].key)
  }

  function stateOf(item: ConversationItem): AriaAttributes {
    if (item.kind === 'steps') return { 'aria-expanded': item.isOpen }
    if (item.kind === 'said' && item.row.id === UNLOGGED) return { 'aria-busy': true }
    return {
      'aria-level': item.kind === 'step' ? 2 : 1,
      'aria-selected': selected !== undefined && rowIdOf(item) === selected,
    }
  }

  function draw(item: ConversationItem): ReactNode {
    switch (item.kind) {
      case 'said':
        return <Said row={item.row} overview={overview} />
      case 'step':
        return <RowContent row={item.row} isLastCut={false} />
      case 'steps':
        return <StepsLine item={item} directory={overview.directory} />
      case 'end':
        return <TurnEnd item={item} overview={overview} thought={item.isLast ? thought : undefined} />
    }
  }

  if (window.error) return <Broken error={window.error} />
  if (window.isLoaded && window.total === 0 && !reading) return <NothingYet />
  // A copy is read from its start, like any document.
  const isCopy = origin.kind === 'import' || origin.kind === 'backup'
  return (
    <VirtualList
      name={`conversation ${inherited}`}
      label={t('conversation.label')}
      role="treegrid"
      isProse
      window={{ ...window, items, total: window.total + items.length - window.items.length }}
      rowHeight={56}
      target={target}
      toEnd={sent}
      follows={!reading && !isCopy}
      startsAtEnd={!isCopy && selected === undefined}
      rowProps={stateOf}
      onPick={pick}
      onOpen={open}
      render={(item) => (
        <div
          role="gridcell"
          className={styles.item}
          data-kind={item.kind}
          data-whole-row={(item.kind === 'said' && item.row.id === selected) || undefined}
        >
          {draw(item)}
        </div>
      )}
    />
  )
}
