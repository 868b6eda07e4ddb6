import { randomUUID } from 'node:crypto'
import { basename, dirname, relative, resolve, sep } from 'node:path'
import type { Remote } from '#shared/api.ts'
import { AppError, fail, toProblem } from '#shared/errors.ts'
import {
  canSwap,
  idOf,
  safePlan,
  takenByRepairAll,
  type Consent,
  type FileHealth,
  type JudgedFile,
  type ListedOriginal,
  type Original,
  type Repaired,
  type RepairRun,
  type Repairs,
  type Skipped,
  type UndoneRun,
  type UsersDsh,
} from '#shared/health.ts'
import { judgedBy, type Plan } from '#shared/verdict.ts'
import { layoutOf, type Layout } from '../health/layout.ts'
import type { PlanOptions } from '../health/plans.ts'
import { isNamedCompressed, type Planner } from '../health/repair.ts'
import type { LogSource } from '../log/log.ts'
import type { Connection } from '../messaging/connection.ts'
import { foundHomes, isWithin, sessionsIn, statsOf, type Places } from '../places.ts'
import { guardOf, loadable, occupancyOf } from './guard.ts'
import { missingFolderOf } from './missing-folder.ts'
import { Originals, type Kept } from './originals.ts'
import { askAfterwards, askRunning, runningAt } from './running-dsh.ts'
import { swap, undo, type Guard } from './swap.ts'
import { usersDsh } from './users-dsh.ts'

/** DSH looks at a project's folder, a session's, and the files in each. */
const DEPTH_READ = 3

export interface PlannedRun {
  taken: { path: string; plan: Plan }[]
  skipped: Skipped[]
}

function named(file: FileHealth): Pick<Skipped, 'id' | 'path' | 'title'> {
  return { id: idOf(file), path: file.path, title: file.session?.title }
}

function once<T>(work: (key: string | undefined) => T): (key: string | undefined) => T {
  const known = new Map<string | undefined, T>()
  return (key) => (known.has(key) ? known : known.set(key, work(key))).get(key)!
}

/** All that the window and the command line do to put a repair in place, and to judge by the user's own DSH. */
export class Rescue {
  readonly #places: Places
  readonly #connection: Connection
  readonly #planner: Remote<Planner>
  readonly #originals: Originals

  constructor(places: Places, connection: Connection, planner: Remote<Planner>) {
    this.#places = places
    this.#connection = connection
    this.#planner = planner
    this.#originals = new Originals(places.data)
  }

  /** The `sessions` folder of each of the user's homes. */
  get roots(): string[] {
    return foundHomes(this.#places).map(sessionsIn)
  }

  /** A log that is in no home of the user's is judged by the DSH of the first. */
  dshFor(path = ''): UsersDsh {
    const root = this.roots.find((folder) => isWithin(path, folder)) ?? this.roots[0]!
    return usersDsh(root, runningAt(this.#connection, root))
  }

  /** Leaves each file the findings that matter to the DSH of its home. */
  judge<File extends FileHealth>(files: File[]): (File & JudgedFile)[] {
    const { roots } = this
    const dshOf = once((root) => this.dshFor(root))
    const mustBeStopped = this.#stopNeeded()
    return files.map((file) => {
      const { path } = file
      const root = roots.find((folder) => isWithin(path, folder))
      const own = dshOf(root)
      const isInHome = root !== undefined && this.#rootOf(path) === root && canSwap(file)
      const findings = judgedBy(file.findings, own.dsh)
      const isSound = findings.length === 0
      const modifiedMs = isSound ? undefined : statsOf(path)?.mtimeMs
      return { ...file, ...own, findings, isInHome, modifiedMs, mustBeStopped: !isSound && mustBeStopped([path]) }
    })
  }

  /** The ways back for a file where it lies, the best for the user's DSH first. */
  repairsOf(source: LogSource, signal?: AbortSignal): Promise<Repairs> {
    return this.#planner.repairLog(
      source,
      { ...this.#planOptions(source.path), dsh: this.dshFor(source.path).dsh },
      signal,
    )
  }

  async repair(
    file: FileHealth,
    repairs: Repairs,
    plan: Plan,
    consent: Consent,
    signal?: AbortSignal,
  ): Promise<Repaired> {
    const original = await this.#originals.exclusively(() => this.#swap(file, repairs, plan, consent, { signal }))
    return (await this.#withAfterwards([original]))[0]!
  }

  /** What Repair all would do with each file, as things are. */
  async planAll(files: JudgedFile[], forUpgrade: boolean, signal: AbortSignal): Promise<PlannedRun> {
    const layouts = await this.#layouts()
    const planned: PlannedRun = { taken: [], skipped: [] }
    for (const file of takenByRepairAll(files)) {
      try {
        const { plans } = await this.#repairsAmong(layouts, file, signal)
        if (plans.length === 0) continue
        const plan = safePlan(plans, file.dsh, forUpgrade)
        if (typeof plan === 'string') planned.skipped.push({ ...named(file), reservation: plan })
        else planned.taken.push({ path: file.path, plan })
      } catch (error) {
        signal.throwIfAborted()
        planned.skipped.push({ ...named(file), problem: toProblem(error) })
      }
    }
    return planned
  }

  /** Takes every lossless plan of the user's homes that their DSH accepts. A file that fails holds up no other. */
  async repairAll(
    files: JudgedFile[],
    consent: Consent,
    signal: AbortSignal,
    onProgress: (run: RepairRun) => void,
  ): Promise<RepairRun> {
    const wanted = takenByRepairAll(files)
    const run: RepairRun = { state: 'running', total: wanted.length, done: 0, repaired: [], skipped: [] }
    const swapped: Original[] = []
    const batch = randomUUID()
    onProgress(run)
    await this.#originals.exclusively(async () => {
      let layouts = await this.#layouts()
      const take = async (file: JudgedFile): Promise<void> => {
        const repairs = await this.#repairsAmong(layouts, file, signal)
        if (repairs.plans.length === 0) return
        const plan = safePlan(repairs.plans, file.dsh, consent.forUpgrade ?? false)
        if (typeof plan === 'string') return void run.skipped.push({ ...named(file), reservation: plan })
        const original = await this.#swap(file, repairs, plan, consent, { signal, layouts, batch })
        swapped.push(original)
        if (original.target !== original.path) layouts = await this.#layouts()
      }
      for (const file of wanted) {
        if (signal.aborted) break
        await take(file).catch((error: unknown) => {
          if (!signal.aborted) run.skipped.push({ ...named(file), problem: toProblem(error) })
        })
        run.done++
        onProgress(run)
      }
    })
    return { ...run, state: signal.aborted ? 'cancelled' : 'done', repaired: await this.#withAfterwards(swapped) }
  }

  async originals(): Promise<ListedOriginal[]> {
    const mustBeStopped = this.#stopNeeded()
    const listed: ListedOriginal[] = []
    for (const kept of this.#originals.all()) {
      const standing = await this.#originals.standingOf(kept)
      const shown = this.#originals.shown(kept)
      const paths = [shown.path, shown.target ?? shown.path]
      if (standing !== 'restored')
        listed.push({ ...shown, canUndo: standing === 'swapped', mustBeStopped: mustBeStopped(paths) })
    }
    return listed
  }

  /** Puts back the original with this id, or that of the last repair of this file. */
  undo(which: { id: string } | { path: string }, consent: Consent): Promise<Original> {
    const originals = this.#originals
    const find = (): Kept =>
      'path' in which
        ? originals.lastOf(which.path)
        : (originals.all().find(({ id }) => id === which.id) ?? fail('no-repair-to-undo', { name: which.id }))
    return originals.exclusively(async () => {
      const kept = find()
      await undo(originals, this.#guardFor(kept.original.path, consent), kept)
      return originals.shown(kept)
    })
  }

  /** Puts back the originals of one Repair all: without `batch`, of the last. A file that is refused holds up no other. */
  undoAll(batch: string | undefined, consent: Consent): Promise<UndoneRun> {
    const originals = this.#originals
    return originals.exclusively(async () => {
      const batched = originals.all().filter((kept) => kept.batch !== undefined)
      const wanted = batched.filter((kept) => kept.batch === (batch ?? batched[0]?.batch))
      if (wanted.length === 0) fail('no-repair-to-undo', { name: 'all logs at once' })
      const undone: UndoneRun = { restored: [], left: [] }
      for (const kept of wanted) {
        const { path } = kept.original
        await undo(originals, this.#guardFor(path, consent), kept).then(
          () => undone.restored.push(path),
          (error: unknown) => undone.left.push({ path, problem: toProblem(error) }),
        )
      }
      if (undone.restored.length === 0) throw new AppError(undone.left[0]!.problem)
      return undone
    })
  }

  async #layouts(): Promise<Map<string, Layout>> {
    return new Map(await Array.fromAsync(this.roots, async (root) => [root, await layoutOf(root)] as const))
  }

  #repairsAmong(layouts: Map<string, Layout>, { path, dsh }: JudgedFile, signal: AbortSignal): Promise<Repairs> {
    return this.#planner.repairLog({ path }, { ...this.#planOptions(path), dsh, layouts }, signal)
  }

  /** The `sessions` folder in which a DSH comes to this file: one of the user's, or one that its path shows. */
  #rootOf(path: string): string | undefined {
    const own = this.roots.find((root) => isWithin(path, root))
    if (own !== undefined) return relative(own, path).split(sep).length <= DEPTH_READ ? own : undefined
    const above = resolve(path, '../../..')
    return basename(above) === 'sessions' ? above : undefined
  }

  /** A file that no DSH comes to is repaired where it lies, and stays what its name says. */
  #planOptions(path: string): PlanOptions {
    const root = this.#rootOf(path)
    return root === undefined ? { roots: this.roots, compress: isNamedCompressed(path) } : { roots: [root] }
  }

  #guardFor(path: string, { isDshStopped }: Consent): Guard {
    const root = this.#rootOf(path)
    return guardOf(root, () => askRunning(this.#connection, root), isDshStopped)
  }

  /** Tells in advance whether the user will have to say that DSH is stopped. */
  #stopNeeded(): (paths: string[]) => boolean {
    const running = once((root) => runningAt(this.#connection, root))
    return (paths) => {
      const root = this.#rootOf(paths[0]!)
      return occupancyOf(loadable(paths, root), running(root), process.platform !== 'win32') === 'unproven'
    }
  }

  async #swap(
    file: FileHealth,
    repairs: Repairs,
    plan: Plan,
    consent: Consent,
    { signal, layouts, batch }: Pick<PlanOptions, 'signal' | 'layouts'> & { batch?: string },
  ): Promise<Original> {
    const { path, session } = file
    if (!canSwap(file)) fail('not-in-place', { name: path })
    const { modifiedMs } = repairs
    const target = this.#rootOf(path) === undefined ? path : repairs.target
    const compress = isNamedCompressed(target) ?? true
    const options = { ...this.#planOptions(path), compress, modifiedMs, layouts }
    const write = (draft: string): Promise<unknown> =>
      this.#planner.writePlan({ path }, plan.name, draft, options, signal)
    const result = plan.name === 'set-aside' ? undefined : { target, compress, write }
    const guard = this.#guardFor(path, consent)
    return this.#originals.shown(
      await swap(this.#originals, guard, { path, title: session?.title, plan: plan.name, batch, modifiedMs, result }),
    )
  }

  async #withAfterwards(swapped: Original[]): Promise<Repaired[]> {
    const askerFor = once((root) => askAfterwards(this.#connection, root))
    const repaired: Repaired[] = []
    for (const original of swapped) {
      const { path, target } = original
      const ask = await askerFor(this.#rootOf(path))
      const said = await ask(target && basename(dirname(target)))
      const missingFolder = target && this.#rootOf(target) && (await missingFolderOf(target))
      repaired.push({ ...original, afterwards: { ...said, ...(missingFolder && { missingFolder }) } })
    }
    return repaired
  }
}
