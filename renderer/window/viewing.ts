import { createContext, use, useMemo } from 'react'
import type { ConversationView } from '#shared/conversation.ts'
import type { LedgerRow, LedgerView } from '#shared/session.ts'
import { useKept, useSlot } from './kept.ts'
import { FIRST_LOOK, readingTab, type Look, type Tab } from './place.ts'
import { useRemembered } from './remembered.ts'

/** The session that a view shows, and what DSH says of it. */
export interface Viewed {
  key: string
  /** While DSH says that the session runs: its state, and the row where the running turn starts. */
  atWork: { presence: 'running' | 'waiting'; fromRow: number } | undefined
  /** DSH has the session loaded, so the jobs and subagents that have not ended are running. */
  isLoaded: boolean
}

export const ViewedContext = createContext<Viewed | undefined>(undefined)

interface LookActions {
  /** For work that ends after the render which started it. */
  latest: () => Look
  set: (change: Partial<Look>) => void
  /** Selects a row and brings it into view. */
  select: (rowId: number | undefined) => void
  /** Does so in the conversation or the ledger, from whichever tab. */
  jump: (rowId: number | undefined) => void
}

/** Whether sessions open with all their steps, in place of the conversation. */
export function useReadsSteps(): [boolean, (value: boolean) => void] {
  return useRemembered('reads steps', false)
}

/** The state of the session's view that the caller is in. */
export function useViewing(): Viewed & Look & { tab: Tab } & LookActions {
  const [readsSteps] = useReadsSteps()
  const [look] = useKept('', FIRST_LOOK)
  const slot = useSlot<Look>('')
  const actions = useMemo((): LookActions => {
    const latest = (): Look => slot.get() ?? FIRST_LOOK
    const set = (change: Partial<Look>): void => slot.set({ ...latest(), ...change })
    return {
      latest,
      set,
      select: (rowId) => set({ rowId, reveals: true }),
      jump: (rowId) => set({ rowId, reveals: true, tab: readingTab(latest()) }),
    }
  }, [slot])
  return { ...use(ViewedContext)!, ...look, tab: look.tab ?? (readsSteps ? 'all' : 'conversation'), ...actions }
}

export function ledgerViewOf({ tab, inherited }: Pick<Look, 'tab' | 'inherited'>): LedgerView {
  return { filter: tab === 'tools' ? tab : 'all', inherited }
}

export function conversationViewOf({ inherited, unfolded }: Look): ConversationView {
  return { inherited, unfolded }
}

/** A call or a turn without an end is "running" only while DSH says so. */
export function useRunning(row: LedgerRow): 'running' | 'waiting' | undefined {
  const { atWork, isLoaded } = use(ViewedContext)!
  if (row.kind === 'call' && row.outcome === 'background') return isLoaded && !row.inherited ? 'running' : undefined
  const isOpen = row.kind === 'turn' ? row.ending === undefined : row.kind === 'call' && row.outcome === 'no-result'
  return isOpen && atWork && row.id >= atWork.fromRow ? atWork.presence : undefined
}
