import { create } from 'zustand'
import { persist } from 'zustand/middleware'
import { AGENT_GROUPS, wantsAttention, type AgentRow, type FleetView } from '#shared/agents.ts'
import { useCall } from '../engine/queries.ts'

interface Agents {
  layout: 'panes' | 'table'
  /** The agent whose pane has the whole screen. */
  enlarged?: string
  /** The enlarged pane takes the user's typing. */
  hasControl?: boolean
}

export const useAgents = create<Agents>()(
  persist((): Agents => ({ layout: 'panes' }), { name: 'agents', partialize: ({ layout }) => ({ layout }) }),
)

export function useFleet(): FleetView | undefined {
  return useCall('fleet', []).data
}

export function useWaitingAgents(): AgentRow[] {
  return byNeed(useFleet()?.agents.filter(wantsAttention) ?? [])
}

export function byNeed(agents: AgentRow[]): AgentRow[] {
  return agents.toSorted((a, b) => AGENT_GROUPS.indexOf(a.group) - AGENT_GROUPS.indexOf(b.group))
}
