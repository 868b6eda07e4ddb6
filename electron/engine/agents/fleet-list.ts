import { fleetView } from './fleet-view.ts'
import { reconcile } from './reconcile.ts'
import type { Fleet } from './fleet.ts'

/** The fleet in the shape of dsh-herdr's list. */
export async function listAgents(fleet: Fleet, options: { ownedOnly?: boolean; machine?: string }) {
  const byMachine = await reconcile(
    fleet,
    options.machine === undefined ? undefined : [fleet.herdr(options.machine).machine],
  )
  const tasks = await fleet.state.tasks()
  const view = fleetView(tasks, byMachine, fleet.settings.maxParallelAgents, [])
  const shown = view.agents.filter(
    ({ group, machine }) =>
      group !== 'closed' && !(options.ownedOnly && group === 'foreign') && (options.machine ?? machine) === machine,
  )
  const agents = shown.map(({ id, group, name, kind, model, status, folder, pane, role, machine, createdAt }) => {
    const seen = byMachine.get(machine)
    const live = seen && 'agents' in seen ? seen.agents.find((agent) => agent.pane_id === pane?.id) : undefined
    const task = tasks.find(({ taskId }) => taskId === id)
    const owned = group !== 'foreign'
    const place = { cwd: folder, paneId: pane?.id, tabId: live?.tab_id, machine }
    return {
      owned,
      taskId: owned ? id : undefined,
      name: task?.title ? task.name : name,
      title: task?.title && name,
      kind,
      model,
      role,
      status,
      herdrStatus: live?.agent_status,
      ...place,
      ageMs: createdAt && Date.now() - createdAt,
    }
  })
  const problems = [...(view.herdr && 'problem' in view.herdr ? [view.herdr.problem] : []), ...view.problems]
  return { agents, warnings: problems.map(({ code, message, fix }) => ({ code, message, fix })) }
}
