import { z } from 'zod'
import type { Consent, Health, JudgedFile, ListedOriginal, Repaired, RepairRun, Repairs, UndoneRun } from '../health.ts'
import { action, flag, query, text, type ApiOf } from './declare.ts'

export const moment = z.number().optional()
const consent = z.object({ isDshStopped: flag, forUpgrade: flag.optional() })

/** A file is named by its `idOf`, and must be one that Health lists: the window may not choose a path to write to. */
export const HEALTH_CALLS = {
  health: query<() => Health>([], { on: ['library-changed', 'link-changed', 'originals-changed'] }),
  /** What one session's own log holds against it. Null for one that is not in the library. */
  sessionHealth: query<(key: string) => JudgedFile | null>([text], { on: ['library-changed', 'link-changed'] }),
  /** It fails with the reason if there is no way back. The file's `modifiedMs` only has it asked again after a change. */
  repairs: query<(id: string, modifiedMs: number | undefined) => Repairs>([text, moment], {
    on: ['originals-changed'],
  }),
  /** `modifiedMs` is that of the plans that the user saw. */
  repairInPlace: action<(id: string, plan: string, modifiedMs: number | undefined, consent: Consent) => Repaired>([
    text,
    text,
    moment,
    consent,
  ]),
  /** Returns once it has begun, and goes on whatever the window does. */
  repairAll: action<(consent: Consent) => void>([consent]),
  repairRun: query<() => RepairRun | null>([], { on: ['repair-progressed'] }),
  /** Stops Repair all after the file that it is at, or puts away the report of one that is over. */
  endRepairRun: action<() => void>([]),
  /** The newest first. */
  originals: query<() => ListedOriginal[]>([], { on: ['library-changed', 'link-changed', 'originals-changed'] }),
  undoRepair: action<(originalId: string, consent: Consent) => void>([text, consent]),
  /** It fails only if it puts back none. */
  undoRepairAll: action<(batch: string, consent: Consent) => UndoneRun>([text, consent]),
}

export type HealthApi = ApiOf<typeof HEALTH_CALLS>
