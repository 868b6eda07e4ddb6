import { isActive, type FleetView } from '#shared/agents.ts'
import { isPending } from '#shared/attempts.ts'
import type { AppEvent } from '#shared/events.ts'
import { toProblem } from '#shared/errors.ts'
import { throttle } from '../threads/throttle.ts'
import { serveChecks } from './commands/check.ts'
import { fleetView } from './fleet-view.ts'
import { News } from './herdr/news.ts'
import { reconcile, type HerdrByMachine } from './reconcile.ts'
import type { Fleet } from './fleet.ts'
import { serveQueue } from './turns.ts'

/** How often herdr is asked: while something is under way and it sends no events, and otherwise as a safety net. */
const POLL_MS = { busy: 1500, calm: 10_000 }
const LEAST_GAP_MS = 150

/** Harvests, serves the queue and runs checks in the background, and keeps the window's view of the fleet. Each machine is asked at its own pace. */
export class FleetWatch {
  view: FleetView
  /** The latest word from each machine. */
  readonly byMachine: HerdrByMachine = new Map()
  readonly #fleet: Fleet
  readonly #emit: (event: AppEvent) => void
  readonly #news = new News(() => this.wake(undefined))
  readonly #loops = new Map<
    string | undefined,
    { soon: () => void; timer?: NodeJS.Timeout; isLooking: boolean; again: boolean }
  >()

  constructor(fleet: Fleet, emit: (event: AppEvent) => void) {
    this.#fleet = fleet
    this.#emit = emit
    this.view = fleetView([], this.byMachine, fleet.settings.maxParallelAgents, [])
  }

  wakeAll(): void {
    for (const machine of [undefined, ...this.#fleet.settings.machines]) this.wake(machine)
    void this.publish()
  }

  wake(machine: string | undefined): void {
    const loop = this.#loops.get(machine) ?? {
      soon: throttle(LEAST_GAP_MS, () => void this.#look(machine)),
      isLooking: false,
      again: false,
    }
    this.#loops.set(machine, loop)
    loop.soon()
  }

  /** Shows the record as it is now, with the last that herdr said. */
  async publish(): Promise<void> {
    const { state, settings } = this.#fleet
    const tasks = await state.tasks().catch(toProblem)
    const problems = [state.notice, Array.isArray(tasks) ? undefined : tasks].filter((found) => found !== undefined)
    const view = fleetView(Array.isArray(tasks) ? tasks : [], this.byMachine, settings.maxParallelAgents, problems)
    if (JSON.stringify(view) === JSON.stringify(this.view)) return
    this.view = view
    this.#emit({ kind: 'agents-changed' })
  }

  async #look(machine: string | undefined): Promise<void> {
    const loop = this.#loops.get(machine)!
    loop.again = loop.isLooking
    if (loop.isLooking) return
    loop.isLooking = true
    clearTimeout(loop.timer)
    const isKnown = machine === undefined || this.#fleet.settings.machines.includes(machine)
    // If the record cannot be read, `publish` says so.
    const seen = isKnown ? (await reconcile(this.#fleet, [machine]).catch(() => undefined))?.get(machine) : undefined
    if (seen) this.byMachine.set(machine, seen)
    else this.byMachine.delete(machine)
    if (machine === undefined) {
      const agents = seen && 'agents' in seen ? seen.agents : undefined
      this.#news.listen(agents && this.#fleet.herdr(undefined).socketPath, agents?.map((agent) => agent.pane_id) ?? [])
    }
    // A start takes seconds, and the looking must go on meanwhile.
    serveQueue(this.#fleet, this.byMachine).catch(() => {})
    serveChecks(this.#fleet, (task) => task.machine === machine).catch(() => {})
    await this.publish()
    loop.isLooking = false

    const isBusy = this.view.agents.some(
      (agent) =>
        agent.machine === machine && (isActive(agent.status) || agent.status === 'queued' || isPending(agent.check)),
    )
    const isTold = machine === undefined && this.#news.isListening
    if (loop.again) loop.soon()
    else if (isKnown)
      loop.timer = setTimeout(loop.soon, isBusy && !(isTold && this.#isOnlyWorking) ? POLL_MS.busy : POLL_MS.calm)
  }

  /** Then herdr's events tell of every change. Doubts, dead processes and some dialogs are found only by looking. */
  get #isOnlyWorking(): boolean {
    return this.view.agents.every(
      ({ status, waitsFor, check }) =>
        !isPending(check) && status !== 'starting' && status !== 'queued' && (waitsFor ?? 'answer') === 'answer',
    )
  }
}
