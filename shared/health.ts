import type { health } from './locales/en/health.ts'
import type { Origin } from './origin.ts'
import type { Change, HealthFinding } from './verdict.ts'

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
