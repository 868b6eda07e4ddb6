import type { Problem } from './errors.ts'
import type { Finding } from './findings.ts'
import type { health } from './locales/en/health.ts'
import type { Origin } from './origin.ts'

/**
 * What DSH does about a file, the worst first. `stops` keeps it from starting at all; `unknown` depends on which DSH it
 * is; `other-agent` is for a transcript, which DSH never reads.
 */
const EFFECTS = ['stops', 'refused', 'unknown', 'loads', 'other-agent'] as const
export type Effect = (typeof EFFECTS)[number]

export interface HealthFinding extends Finding {
  effect: Effect
  /** Why the file cannot be read at all. */
  problem?: Problem
}

export interface FileHealth {
  path: string
  /** Absent for a file that is not a session's current log. */
  session?: { key: string; title: string | undefined; origin: Origin }
  /** The worst first. */
  findings: HealthFinding[]
}

export interface Health {
  checked: number
  /** Those with findings, the worst first. */
  files: FileHealth[]
}

export function isRefused({ effect }: { effect: Effect }): boolean {
  return effect === 'stops' || effect === 'refused'
}

export function worstFirst(a: { effect: Effect } | undefined, b: { effect: Effect } | undefined): number {
  return (a ? EFFECTS.indexOf(a.effect) : EFFECTS.length) - (b ? EFFECTS.indexOf(b.effect) : EFFECTS.length)
}

/** One thing that a repair does. */
export interface Change {
  kind: keyof typeof health.changes
  bytes?: number
  events?: number
  lines?: number
  line?: number
  type?: string
  from?: number
  to?: number
}

export interface Repair {
  changes: Change[]
  /** The damaged file, if it is in a folder that DSH reads. */
  original: string | undefined
  /** Where DSH looks for this session. */
  target: string
  /** False if the copy is plain where DSH's logs are compressed, or the other way round. */
  fits: boolean
  /** When the log was last written. A copy of an earlier state lacks what came since. */
  modifiedMs: number | undefined
}

export type Step = keyof typeof health.steps

/** How a copy is put in place. Nothing here does it: the app never writes among DSH's sessions. */
export function stepsOf({ original, target, fits }: Repair): Step[] {
  if (!fits) return ['other-kind']
  if (original === target) return ['stop', 'move-original', 'copy', 'start']
  return ['stop', ...(original === undefined ? [] : ['move-original' as const]), 'make-room', 'copy', 'start']
}
