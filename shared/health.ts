import type { Problem } from './errors.ts'
import type { Finding } from './findings.ts'
import type { Origin } from './origin.ts'

/** What DSH does about a file, the worst first. `stops` keeps it from starting at all; `unknown` depends on which DSH it is. */
const EFFECTS = ['stops', 'refused', 'unknown', 'loads'] as const
export type Effect = (typeof EFFECTS)[number]

export const EFFECT_WORDS: Record<Effect, string> = {
  stops: 'stops DSH starting',
  refused: 'refused by DSH',
  unknown: 'unknown to this app',
  loads: 'loads, with a flaw',
}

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

/** All that a repair can do. */
export const CHANGES = {
  reframe: 'Compress it again as DSH does: the header in a frame of its own, and whole lines in the others.',
  compress: 'Compress it as DSH does.',
  decompress: 'Write it as plain text.',
  rename: 'Give it the name that fits its content.',
  'cut-tail':
    'Leave out the unfinished end ({{bytes, number}} bytes). Whole events that can be read from it are kept: {{events, number}}.',
  'drop-mark': 'Leave out the byte order mark before the header.',
  'drop-blank': 'Leave out the empty lines: {{lines, number}}.',
  'mark-ignorable':
    'Mark "{{type}}" as ignorable, so that a DSH that does not know it keeps it and reads past it. Events marked: {{events, number}}.',
  'drop-recovery':
    'Leave out the events with which a second DSH closed the turn as interrupted, from line {{line}} on: {{events, number}}. They hold no conversation.',
  'move-cut':
    'End the inherited history at event {{to}} instead of {{from}}, so that the descriptor, and any directory stamp before it, are the thread’s own.',
} as const

export interface Change {
  kind: keyof typeof CHANGES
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
}

/** How a copy is put in place. Nothing here does it: the app never writes among DSH's sessions. */
export const STEPS = {
  stop: 'Stop DSH. If the session has gone on since the copy was made, repair it again.',
  'move-original': 'Move {{original}} out of DSH’s sessions folder, and keep it.',
  'make-room': 'If the folder of {{target}} has a log already, move that out of DSH’s sessions folder, and keep it.',
  copy: 'Copy {{copy}} to {{target}}',
  start: 'Start DSH again.',
  'other-kind':
    'Do not use this copy there: DSH does not start with both plain and compressed logs. Repair the log again, and give the copy the ending of {{target}}',
} as const

export function stepsOf({ original, target, fits }: Repair): (keyof typeof STEPS)[] {
  if (!fits) return ['other-kind']
  if (original === target) return ['stop', 'move-original', 'copy', 'start']
  return ['stop', ...(original === undefined ? [] : ['move-original' as const]), 'make-room', 'copy', 'start']
}
