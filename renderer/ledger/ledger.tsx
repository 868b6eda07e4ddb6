import { MessageSquareDashed } from 'lucide-react'
import { useEffect, useEffectEvent, useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { Overview } from '#shared/session.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { useWindow } from '../engine/use-window.ts'
import { isAtWork, usePresence } from '../messaging/presence.tsx'
import { Broken, Empty } from '../ui/empty.tsx'
import { VirtualList } from '../ui/virtual-list.tsx'
import { openChild } from '../window/navigation.ts'
import { ledgerViewOf, useViewing } from '../window/viewing.ts'
import { liveRows, UNLOGGED } from './live-rows.ts'
import { RowView } from './row-view.tsx'
import { useSent } from './use-sent.ts'

export function NothingYet(): ReactNode {
  const { t } = useTranslation()
  return <Empty icon={MessageSquareDashed} title={t('session.empty')} hint={t('session.emptyHint')} />
}

export function Ledger({ overview }: { overview: Overview }): ReactNode {
  const { t } = useTranslation()
  const viewing = useViewing()
  const { key, rowId: selected, reveals, inherited, set } = viewing
  const view = ledgerViewOf(viewing)
  const window = useWindow('ledger', [key, view])
  // A session that waits for the user, or for a slow command, writes nothing meanwhile.
  const isLive = isAtWork(usePresence(overview)) || overview.live
  const answers = useCall('liveAnswers', overview.liveId === undefined ? undefined : [overview.liveId]).data ?? []
  const isAtEnd = window.start + window.items.length === window.total && !overview.reading
  const live = isAtEnd ? liveRows(answers, window.items, view.filter) : []

  const sent = useSent(overview.liveId)

  // In a long log the selected row may not have been read yet, so it is looked for again as rows arrive.
  const [target, setTarget] = useState<{ index: number }>()
  const reveal = useEffectEvent(async (signal: AbortSignal) => {
    if (selected === undefined || !reveals) return
    if (selected < overview.ownFrom - 1 && !inherited) return set({ inherited: true })
    const index = await api.indexOf(key, view, selected).catch(() => -1)
    if (signal.aborted || index < 0 || (overview.reading && index >= window.total - 1)) return
    setTarget({ index })
    set({ reveals: false })
  })
  const progress = overview.reading && window.total
  useEffect(() => {
    const outdated = new AbortController()
    void reveal(outdated.signal)
    return () => outdated.abort()
  }, [selected, reveals, progress])

  if (window.error) return <Broken error={window.error} />
  if (window.isLoaded && window.total === 0 && !overview.reading) return <NothingYet />
  return (
    <VirtualList
      name={`ledger ${view.filter} ${inherited}`}
      label={t('ledger.label')}
      role="grid"
      window={{ ...window, items: [...window.items, ...live], total: window.total + live.length }}
      rowHeight={30}
      target={target}
      toEnd={sent}
      follows={isLive && !overview.reading}
      startsAtEnd={isLive && selected === undefined}
      rowProps={({ id }) => (id === UNLOGGED ? { 'aria-busy': true } : { 'aria-selected': id === selected })}
      onPick={({ id }) => set({ rowId: id === UNLOGGED ? undefined : id, reveals: false })}
      onOpen={({ kind, children }) => {
        if (kind === 'cut') set({ inherited: !inherited, reveals: true })
        else if (children?.[0]) openChild(children[0].key)
      }}
      render={(row) => <RowView row={row} isLastCut={row.id === overview.ownFrom - 1} />}
    />
  )
}
