import { create } from 'zustand'
import { persist } from 'zustand/middleware'
import { AGENT_GROUPS, type AgentRow, type FleetView } from '#shared/agents.ts'
import { useCall } from '../engine/queries.ts'
import { screenState } from '../window/kept.ts'

type Layout = 'panes' | 'table'

interface Agents {
  layout?: Layout
  /** The agent whose pane has the whole screen. */
  enlarged?: string
  /** The selected pane and the blocked ones that have been scrolled to, so that coming back scrolls to none again. */
  shown?: { selected: string | undefined; blocked: string }
}

export const useAgents = screenState<Agents>('agents', {})

/** The layout that was last chosen, with which the screen starts. */
export const useUsualLayout = create<{ layout: Layout }>()(
  persist((): { layout: Layout } => ({ layout: 'panes' }), { name: 'agents' }),
)

/** Whether the enlarged pane takes the user's typing. No place brings that back. */
export const useControl = create(() => false)

export function useFleet(): FleetView | undefined {
  return useCall('fleet', []).data
}

/** Attempts stand together, in the order of their letters. */
export function byNeed(agents: AgentRow[]): AgentRow[] {
  const together = [...Map.groupBy(agents, ({ id, attempt }) => attempt?.group ?? id).values()]
  return together
    .flatMap((all) => all.toSorted((a, b) => a.attempt!.index - b.attempt!.index))
    .toSorted((a, b) => AGENT_GROUPS.indexOf(a.group) - AGENT_GROUPS.indexOf(b.group))
}
