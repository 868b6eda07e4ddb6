import { createContext, use } from 'react'
import { createStore, useStore, type StoreApi } from 'zustand'
import type { LedgerView } from '#shared/session.ts'

export type Tab = LedgerView['filter'] | 'failures'

/** How the open session is being looked at. It starts afresh with each session. */
export interface Viewing {
  key: string
  tab: Tab
  /** Whether the inherited history is unfolded. */
  inherited: boolean
  find: string
  set: (change: Partial<Viewing>) => void
}

export function createViewing(key: string): StoreApi<Viewing> {
  return createStore<Viewing>((set) => ({ key, tab: 'all', inherited: false, find: '', set }))
}

export const ViewingContext = createContext<StoreApi<Viewing> | undefined>(undefined)

export function useViewing(): Viewing {
  return useStore(use(ViewingContext)!)
}

export function ledgerViewOf({ tab, inherited }: Pick<Viewing, 'tab' | 'inherited'>): LedgerView {
  return { filter: tab === 'failures' ? 'all' : tab, inherited }
}
