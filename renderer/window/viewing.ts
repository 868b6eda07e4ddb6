import { createContext, use } from 'react'
import { createStore, useStore, type StoreApi } from 'zustand'
import type { LedgerRow, LedgerView } from '#shared/session.ts'
import { selectRow } from './navigation.ts'

export type Tab = LedgerView['filter'] | 'failures' | 'files'

/** How the open session is being looked at. It starts afresh with each session. */
export interface Viewing {
  key: string
  tab: Tab
  /** Whether the inherited history is unfolded. */
  inherited: boolean
  find: string
  /** While DSH says that the session runs: its state, and the row where the running turn starts. */
  atWork: { presence: 'running' | 'waiting'; fromRow: number } | undefined
  /** DSH has the session loaded, so the jobs and subagents that have not ended are running. */
  isLoaded: boolean
  set: (change: Partial<Viewing>) => void
}

export function createViewing(key: string): StoreApi<Viewing> {
  return createStore<Viewing>((set) => ({
    key,
    tab: 'all',
    inherited: false,
    find: '',
    atWork: undefined,
    isLoaded: false,
    set,
  }))
}

export const ViewingContext = createContext<StoreApi<Viewing> | undefined>(undefined)

export function useViewing(): Viewing {
  return useStore(use(ViewingContext)!)
}

/** Goes to a row in the ledger, from whichever tab. */
export function useJump(): (rowId: number | undefined) => void {
  const store = use(ViewingContext)!
  return (rowId) => {
    store.setState({ tab: 'all' })
    selectRow(rowId)
  }
}

export function ledgerViewOf({ tab, inherited }: Pick<Viewing, 'tab' | 'inherited'>): LedgerView {
  return { filter: tab === 'failures' || tab === 'files' ? 'all' : tab, inherited }
}

/** A call or a turn without an end is "running" only while DSH says so. */
export function useRunning(row: LedgerRow): 'running' | 'waiting' | undefined {
  const atWork = useStore(use(ViewingContext)!, (state) => state.atWork)
  const isLoaded = useStore(use(ViewingContext)!, (state) => state.isLoaded)
  if (row.kind === 'call' && row.outcome === 'background') return isLoaded && !row.inherited ? 'running' : undefined
  const isOpen = row.kind === 'turn' ? row.ending === undefined : row.kind === 'call' && row.outcome === 'no-result'
  return isOpen && atWork && row.id >= atWork.fromRow ? atWork.presence : undefined
}
