import type { Problem } from './errors.ts'
import type { health } from './locales/en/health.ts'
import { can, type Origin } from './origin.ts'
import { opensIn, worstFirst, type Dsh, type HealthFinding, type Plan, type PlanName } from './verdict.ts'

/** Which DSH the user runs on a home. Where that is unknown, logs are judged by the current one. */
export type UsersDsh = { dsh: Dsh; knownBy: 'connection' | 'home' } | { dsh?: undefined; knownBy?: undefined }

export interface FileHealth {
  path: string
  /** Absent for a file that is not a session's current log. */
  session?: { key: string; title: string | undefined; origin: Origin }
  /** The worst first. */
  findings: HealthFinding[]
}

/** A file with the findings that matter to the DSH of its home. */
export type JudgedFile = FileHealth &
  UsersDsh & {
    /** It lies where the user's own DSH reads it, so Repair all takes it. */
    isInHome: boolean
    /** Nothing would prove that DSH has not loaded it, so the user must say that DSH is stopped. */
    mustBeStopped: boolean
    /** When it was last written, if it has findings. */
    modifiedMs: number | undefined
  }

export type Health = UsersDsh & {
  checked: number
  /** Those with findings, the worst first. */
  files: JudgedFile[]
}

/** What names a file in Health. The logs of one export share a path. */
export function idOf({ session, path }: FileHealth): string {
  return session?.key ?? path
}

export function worstFileFirst(a: FileHealth, b: FileHealth): number {
  return worstFirst(a.findings[0], b.findings[0])
}

/** An import or a backup is only ever repaired in a copy. */
export function canSwap({ session }: FileHealth): boolean {
  return !session || can(session, 'message')
}

/** The files that Repair all looks at, in its order. */
export function takenByRepairAll(files: JudgedFile[]): JudgedFile[] {
  return files.filter(({ isInHome, findings }) => isInHome && findings.length > 0).toSorted(worstFileFirst)
}

export function stopsDsh({ findings }: FileHealth): boolean {
  return findings.some(({ effect }) => effect === 'stops')
}

/** Something in it troubles only a DSH that converts old logs. */
export function needsUpgrade({ findings }: FileHealth): boolean {
  return findings.some((finding) => opensIn([finding], 'old') && !opensIn([finding], 'current'))
}

/** The ways back for one file. */
export interface Repairs {
  /** The best first. None means that the file needs no change. */
  plans: Plan[]
  /** The damaged file, if it is in a folder that DSH reads. */
  original: string | undefined
  /** Where DSH looks for this session. */
  target: string
  /** False if a copy is plain where DSH's logs are compressed, or the other way round. */
  fits: boolean
  /** When the log was last written. A plan for an earlier state does not know what came since. */
  modifiedMs: number | undefined
}

export type Step = keyof typeof health.steps

/** How a saved copy is put in place by hand. */
export function stepsOf({ original, target, fits }: Repairs): Step[] {
  if (!fits) return ['other-kind']
  if (original === target) return ['stop', 'move-original', 'copy', 'start']
  return ['stop', ...(original === undefined ? [] : ['move-original' as const]), 'make-room', 'copy', 'start']
}

export function isLossless({ loses }: Plan): boolean {
  return loses.length === 0
}

export function suits({ name, acceptedBy }: Plan, dsh: Dsh = 'current'): boolean {
  return name === 'set-aside' || acceptedBy.includes(dsh)
}

/** Where the user's DSH is unknown, either may be theirs. The old one is named only if the plan is made for another. */
export function refusersOf(plan: Plan, dsh: Dsh | undefined): Dsh[] {
  const theirs: Dsh[] = dsh ? [dsh] : plan.isForUpgrade ? ['old', 'current'] : ['current']
  return theirs.filter((other) => !suits(plan, other))
}

/** The best lossless plan: one that suits the DSH, if there is one. */
export function losslessFor(plans: Plan[], dsh: Dsh | undefined): Plan | undefined {
  return plans.find((plan) => isLossless(plan) && suits(plan, dsh)) ?? plans.find(isLossless)
}

export type Reservation = keyof typeof health.reservations

/** The plan that may be taken without being chosen, or why none may. `forUpgrade` is the user's word that they run, or will run, the current DSH. */
export function safePlan(plans: Plan[], dsh: Dsh | undefined, forUpgrade: boolean): Plan | Reservation {
  const lossless = plans.filter(isLossless)
  // Setting aside comes first for a second copy of a session, whose repair would have no place to go.
  if (lossless.length === 0 || plans[0]?.name === 'set-aside') return 'lossy'
  const suited = lossless.filter((plan) => suits(plan, forUpgrade ? 'current' : dsh))
  if (suited.length === 0) return 'refused-by-yours'
  return suited.find(({ isForUpgrade }) => forUpgrade || dsh !== undefined || !isForUpgrade) ?? 'for-upgrade'
}

/** What the running DSH made of a swap. `detail` is its own reason for refusing. */
export interface Afterwards {
  state: keyof typeof health.afterwards
  detail?: string
  /** The folder that the session works in, if it is gone. */
  missingFolder?: string
}

export function missingFoldersOf(outcomes: (Afterwards | undefined)[]): string[] {
  return [...new Set(outcomes.flatMap((afterwards) => afterwards?.missingFolder ?? []))]
}

/** A file that a repair took out of DSH's folder. */
export interface Original {
  id: string
  /** Where it was, and where we keep it. */
  path: string
  kept: string
  /** Where the repaired log went. Absent if the file was only set aside. */
  target: string | undefined
  title: string | undefined
  plan: PlanName
  /** Names the Repair all that it was part of. */
  batch: string | undefined
  repairedAt: number
}

export type ListedOriginal = Original & { canUndo: boolean; mustBeStopped: boolean; afterwards?: Afterwards }

export type Repaired = Original & { afterwards: Afterwards }

/** A file that Repair all left as it was. */
export type Skipped = { id: string; path: string; title: string | undefined } & (
  | { reservation: Reservation; problem?: undefined }
  | { problem: Problem; reservation?: undefined }
)

export interface RepairRun {
  state: 'running' | 'done' | 'cancelled'
  total: number
  /** How many of them have been dealt with. */
  done: number
  repaired: Repaired[]
  skipped: Skipped[]
  /** What kept it from beginning. */
  problem?: Problem
}

/** What the Undo of a Repair all did, by path. */
export interface UndoneRun {
  restored: string[]
  left: { path: string; problem: Problem }[]
}

/** What the user has confirmed. */
export interface Consent {
  isDshStopped: boolean
  forUpgrade?: boolean
}
