import type { Problem } from './errors.ts'
import type { Finding } from './findings.ts'
import type { verdict } from './locales/en/verdict.ts'

/** The two readers whose rules are known: `old` is DSH 0.1.0, and `current` is 0.2.1. */
export const DSHS = ['old', 'current'] as const
export type Dsh = (typeof DSHS)[number]

/** Whose rules hold for a release such as `0.1.1-rc.2`. DSH has converted old logs since 0.1.3. */
export function dshOf(release: string): Dsh {
  return /^0\.(?:0\.|1\.[0-2](?!\d))/.test(release) ? 'old' : 'current'
}

/**
 * What a DSH does about a file, the worst first. `stops` costs every session; `unknown` depends on its release and
 * plugins; `upgrade` is what the old DSH opens and the current one will not; `other-agent` is for a transcript.
 */
const EFFECTS = ['stops', 'refused', 'unknown', 'upgrade', 'loads', 'other-agent'] as const
export type Effect = (typeof EFFECTS)[number]

export interface HealthFinding extends Finding {
  /** On the current DSH, until `judgedBy` has chosen another. */
  effect: Effect
  /** On each. A DSH that has no trouble with it is absent. */
  effects: Partial<Record<Dsh, Effect>>
  /** Why the file cannot be read at all. */
  problem?: Problem
}

/** A finding with the same effect on every DSH, or with each one's own. */
export function withEffect<T extends Finding>(finding: T, on: Effect | HealthFinding['effects']): T & HealthFinding {
  const effects = typeof on === 'string' ? { old: on, current: on } : on
  return { ...finding, effects, effect: effects.current ?? 'loads' }
}

export function isRefused({ effect }: { effect?: Effect }): boolean {
  return effect === 'stops' || effect === 'refused'
}

export function worstFirst(a: { effect: Effect } | undefined, b: { effect: Effect } | undefined): number {
  return (a ? EFFECTS.indexOf(a.effect) : EFFECTS.length) - (b ? EFFECTS.indexOf(b.effect) : EFFECTS.length)
}

/** The findings that matter to the user of one DSH, with their effect on it, the worst first. */
export function judgedBy(findings: HealthFinding[], dsh: Dsh = 'current'): HealthFinding[] {
  return findings
    .flatMap((finding) => {
      const { [dsh]: own, current } = finding.effects
      const awaitsUpgrade = (own === undefined || own === 'loads') && isRefused({ effect: current })
      const effect = awaitsUpgrade ? 'upgrade' : own
      return effect ? [{ ...finding, effect }] : []
    })
    .toSorted(worstFirst)
}

export function opensIn(findings: HealthFinding[], dsh: Dsh): boolean {
  return findings.every(({ effects }) => effects[dsh] === undefined || effects[dsh] === 'loads')
}

/** One thing that a plan does, assumes or loses. The rest are the values that its text mentions. */
export interface Note<Kind> {
  kind: Kind
  bytes?: number
  events?: number
  lines?: number
  line?: number
  frame?: number
  type?: string
  member?: string
  /** Text from the log, to be shown as text. */
  text?: string
  from?: number
  to?: number
  prompts?: number
  answers?: number
  calls?: number
  turns?: number
}

export type Change = Note<keyof typeof verdict.changes>
export type Loss = Note<keyof typeof verdict.losses>
export type PlanName = keyof typeof verdict.plans

/** A way back for one file. */
export interface Plan {
  name: PlanName
  /** Empty for a lossless plan: no prompt, answer, reasoning, call or result is lost or in doubt. */
  loses: Loss[]
  changes: Change[]
  /** Which DSH opens the result, by our own verdict on it. */
  acceptedBy: Dsh[]
  /** It changes what the old DSH has no trouble with, for the sake of the current one. */
  isForUpgrade: boolean
}
