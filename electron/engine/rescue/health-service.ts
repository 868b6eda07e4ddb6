import { once } from 'node:events'
import { setTimeout } from 'node:timers/promises'
import type { Remote, Served } from '#shared/api.ts'
import type { HealthApi } from '#shared/calls/health.ts'
import { fail, toProblem } from '#shared/errors.ts'
import type { AppEvent } from '#shared/events.ts'
import {
  idOf,
  worstFileFirst,
  type Afterwards,
  type Consent,
  type JudgedFile,
  type Repaired,
  type RepairRun,
} from '#shared/health.ts'
import { planNamed, type Repair } from '../health/repair.ts'
import type { LibraryLinks } from '../library/library-service.ts'
import type { LogSource } from '../log/log.ts'
import { throttle } from '../threads/throttle.ts'
import type { Rescue } from './rescue.ts'

const EVENT_MS = 100
const CATCH_UP_MS = 3000

export interface HealthControls {
  /** Writes a corrected copy of a file that Health lists. Not for the window, which may not choose a path to write to. */
  repairCopy(id: string, plan: string, modifiedMs: number | undefined, out: string): Repair
}

export function serveHealth(
  rescue: Rescue,
  library: Remote<Pick<LibraryLinks, 'findings' | 'findingsOf' | 'locate' | 'lookAgain' | 'repairLog'>>,
  emit: (event: AppEvent) => void,
): Served<HealthApi & HealthControls> {
  let run: RepairRun | undefined
  let stop: AbortController | undefined
  const progressed = throttle(EVENT_MS, () => emit({ kind: 'repair-progressed' }))
  /** What DSH said of each repair since the app started. */
  const said = new Map<string, Afterwards>()

  async function fileWith(id: string): Promise<JudgedFile> {
    const { files } = await library.findings()
    return rescue.judge(files.filter((file) => idOf(file) === id))[0] ?? fail('session-gone')
  }

  async function sourceOf({ path, session }: JudgedFile): Promise<LogSource> {
    const location = session && (await library.locate(session.key))
    return location && 'source' in location ? location.source : { path }
  }

  /** Health shows what a swap did as soon as it is told that one was made. */
  async function noteSwaps(repaired: Repaired[] = []): Promise<void> {
    for (const { id, afterwards } of repaired) said.set(id, afterwards)
    // While a large home is first indexed, that takes too long to wait for.
    await Promise.race([library.lookAgain().catch(() => {}), setTimeout(CATCH_UP_MS)])
    emit({ kind: 'originals-changed' })
  }

  function show(latest: RepairRun | undefined): void {
    run = latest
    progressed()
  }

  async function repairAll(consent: Consent, signal: AbortSignal): Promise<RepairRun> {
    // All means also those that are still being indexed.
    await Promise.race([library.lookAgain(), once(signal, 'abort')])
    const ended = await rescue.repairAll(rescue.judge((await library.findings()).files), consent, signal, show)
    await noteSwaps(ended.repaired)
    return ended
  }

  return {
    async health() {
      const { checked, files } = await library.findings()
      return {
        ...rescue.dshFor(),
        checked,
        files: rescue
          .judge(files)
          .filter(({ findings }) => findings.length > 0)
          .toSorted(worstFileFirst),
      }
    },
    async sessionHealth(key) {
      const file = await library.findingsOf(key)
      return file ? rescue.judge([file])[0]! : null
    },
    async repairs(id) {
      return rescue.repairsOf(await sourceOf(await fileWith(id)))
    },
    async repairCopy(id, plan, modifiedMs, out) {
      return library.repairLog(await sourceOf(await fileWith(id)), { roots: rescue.roots, plan, modifiedMs, out })
    },
    async repairInPlace(id, name, modifiedMs, consent) {
      const file = await fileWith(id)
      const repairs = await rescue.repairsOf(await sourceOf(file))
      if (repairs.modifiedMs !== modifiedMs) fail('repair-overtaken', { name: file.path })
      const repaired = await rescue.repair(file, repairs, planNamed(repairs.plans, name), consent)
      await noteSwaps([repaired])
      return repaired
    },
    repairAll(consent) {
      if (stop) return
      stop = new AbortController()
      const begun: RepairRun = { state: 'running', total: 0, done: 0, repaired: [], skipped: [] }
      show(begun)
      void repairAll(consent, stop.signal)
        .catch((error: unknown): RepairRun => ({ ...begun, state: 'done', problem: toProblem(error) }))
        .then((ended) => {
          stop = undefined
          show(ended)
        })
    },
    repairRun: () => run ?? null,
    endRepairRun: () => (stop ? stop.abort() : show(undefined)),
    originals: async () =>
      (await rescue.originals()).map((original) => ({ ...original, afterwards: said.get(original.id) })),
    async undoRepair(id, consent) {
      await rescue.undo({ id }, consent)
      await noteSwaps()
    },
    async undoRepairAll(batch, consent) {
      const undone = await rescue.undoAll(batch, consent)
      if (run?.repaired[0]?.batch === batch) show(undefined)
      await noteSwaps()
      return undone
    },
  }
}
