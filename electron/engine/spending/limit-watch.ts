import { randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { noCost, type Cost } from '#shared/cost.ts'
import { AppError, toProblem, type Problem } from '#shared/errors.ts'
import type { AppEvent } from '#shared/events.ts'
import type { Dates } from '#shared/library.ts'
import type { Check } from '#shared/messaging.ts'
import type { Settings } from '#shared/settings.ts'
import { LIMIT_SETTINGS, parseLimit, type LimitRecord, type LimitScope, type Spender } from '#shared/spending.ts'
import { check } from '../check.ts'
import { throttle } from '../threads/throttle.ts'
import { decide, withEnding, type Observed } from './decide.ts'
import { limitsPath, readLimits, saveLimits, type LimitsData } from './limits-file.ts'

const LOOK_MS = 250
/** A request is in the index within this time, unless DSH or herdr says anyway that its session runs. */
const LATELY_MS = 30_000
const RECORDS_KEPT = 500
const WOKEN_BY = new Set<AppEvent['kind']>(['library-changed', 'link-changed', 'agents-changed', 'settings-changed'])

/** What the limits are held against, and what they act on. */
export interface Work {
  /** The ids of the sessions and tasks that run, and of the tasks that wait for a slot. */
  now(): Promise<{ running: string[]; queued: string[]; hears: Record<'dsh' | 'herdr', boolean> }>
  spenders(query: { atWork: string[]; since: number }): Promise<Spender[]>
  costBetween(dates: Dates): Promise<Cost>
  /** Resolves once it is seen to have stopped. False if it had ended by itself. */
  stop(spender: Spender): Promise<boolean>
}

/** Holds what is spent against the limits. With none set, it does nothing. */
export class LimitWatch {
  readonly #wake = throttle(LOOK_MS, () => void this.#run())
  readonly #folder: string
  readonly #settings: () => Settings
  readonly #work: Work
  readonly #onChange: () => void
  #data: LimitsData
  /** What each spender had cost at the last look. */
  readonly #costs = new Map<string, Cost>()
  /** By spender, the record of a stop that is under way. */
  readonly #stopping = new Map<string, string>()
  #turn: Promise<void> = Promise.resolve()
  #lookedAt = Date.now()
  readonly #problems: { look?: Problem; save?: Problem } = {}

  constructor(dataFolder: string, settings: () => Settings, work: Work, onChange: () => void) {
    this.#folder = dataFolder
    this.#settings = settings
    this.#work = work
    this.#onChange = onChange
    this.#data = readLimits(dataFolder)
  }

  /** Takes in every event of the engine. */
  hear({ kind }: AppEvent): void {
    if (WOKEN_BY.has(kind)) this.#wake()
  }

  /** Without those whose outcome is not known yet. */
  get records(): LimitRecord[] {
    const open = new Set(this.#stopping.values())
    return this.#data.records.filter(({ id }) => !open.has(id))
  }

  async checks(): Promise<Check[]> {
    if (!Object.values(this.#data.inForce).some(Boolean)) return []
    const found = await check('limits', () => {
      const cause = this.#problems.look ?? this.#problems.save
      if (cause) throw new AppError(cause)
      return limitsPath(this.#folder)
    })
    return [found]
  }

  #run(): Promise<void> {
    return (this.#turn = this.#turn
      .then(() => this.#look())
      .then(
        () => (this.#problems.look = undefined),
        (error: unknown) => void (this.#problems.look = toProblem(error)),
      ))
  }

  async #look(): Promise<void> {
    const settings = this.#settings()
    const textOf = (scope: LimitScope): string =>
      settings.faults?.[LIMIT_SETTINGS[scope]]
        ? this.#data.inForce[scope] || settings[LIMIT_SETTINGS[scope]]
        : settings[LIMIT_SETTINGS[scope]]
    const inForce = { session: textOf('session'), day: textOf('day') }
    const startedAt = Date.now()
    if (!inForce.session && !inForce.day) {
      this.#lookedAt = startedAt
      return this.#keep({ inForce, marks: {} })
    }

    const from = new Date(startedAt).setHours(0, 0, 0, 0)
    const { running: atWork } = await this.#work.now()
    const [found, cost] = await Promise.all([
      this.#work.spenders({ atWork, since: this.#lookedAt - LATELY_MS }),
      inForce.day ? this.#work.costBetween({ from }) : noCost(),
    ])
    this.#lookedAt = startedAt
    const { running, queued, hears } = await this.#work.now()
    const spenders = found.map((spender): Observed => {
      const { id, runsIn, memberIds } = spender
      const before = this.#costs.get(id) ?? spender.cost
      this.#costs.set(id, spender.cost)
      const isRunning = runsIn && hears[runsIn] ? memberIds.some((member) => running.includes(member)) : undefined
      return { ...spender, isRunning, hasSpentMore: !isDeepStrictEqual(before, spender.cost) }
    })
    const { marks, steps } = decide({
      ...this.#data,
      now: Date.now(),
      limits: { session: parseLimit(inForce.session) ?? {}, day: parseLimit(inForce.day) ?? {} },
      stops: settings.atLimit === 'stop',
      today: { from, cost },
      spenders,
      queued,
    })

    const records = [...this.#data.records]
    const stops: [Spender, LimitRecord][] = []
    for (const { stops: isToStop, ...step } of steps) {
      const spender = isToStop ? found.find(({ id }) => id === step.spender?.id) : undefined
      if (spender && this.#stopping.has(spender.id)) continue
      const record = { id: randomUUID(), ...step }
      records.push(record)
      if (!spender) continue
      this.#stopping.set(spender.id, record.id)
      stops.push([spender, record])
    }
    // Written first, so that no turn is stopped without a word of why.
    this.#keep({ inForce, marks, records: records.slice(-RECORDS_KEPT) })
    for (const [spender, record] of stops) void this.#stop(spender, record)
    if (steps.length > stops.length) this.#onChange()
  }

  async #stop(spender: Spender, record: LimitRecord): Promise<void> {
    const ending = await this.#work.stop(spender).then(
      (wasRunning) => ({ outcome: wasRunning ? 'stopped' : 'reached' }) as const,
      (error: unknown) => ({ outcome: 'not-stopped', problem: toProblem(error) }) as const,
    )
    this.#stopping.delete(spender.id)
    this.#keep({ records: withEnding(this.#data, { ...record, ...ending }) })
    this.#onChange()
  }

  /** A limit holds even if its record cannot be written, which Diagnostics then says. */
  #keep(change: Partial<LimitsData>): void {
    const data = { ...this.#data, ...change }
    if (isDeepStrictEqual(data, this.#data) && !this.#problems.save) return
    this.#data = data
    try {
      saveLimits(this.#folder, data)
      this.#problems.save = undefined
    } catch (error) {
      this.#problems.save = toProblem(error)
    }
  }
}
