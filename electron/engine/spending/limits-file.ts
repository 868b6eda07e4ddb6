import { renameSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { fail, messageOf, type Problem } from '#shared/errors.ts'
import type { LimitRecord, LimitScope } from '#shared/spending.ts'
import { fields, parseJson } from '../json.ts'
import { readRegularFile, savePrivately, statsOf } from '../places.ts'
import type { Mark } from './decide.ts'

/** What happened at the limits. A log does not say why its turn was stopped, so this stands apart from the index. */
export interface LimitsData {
  /** The limits as the settings last had them, for when those cannot be read. */
  inForce: Record<LimitScope, string>
  marks: Record<string, Mark>
  /** Oldest first. */
  records: LimitRecord[]
}

const LIMITS_FORMAT = 1
const MONEY = z.record(z.string(), z.number())
const IDS = z.array(z.string())
const RECORD = z.object({
  id: z.string(),
  at: z.number(),
  scope: z.enum(['session', 'day']),
  outcome: z.enum(['reached', 'stopped', 'not-stopped', 'uncounted']),
  spender: z
    .object({
      id: z.string(),
      key: z.string(),
      title: z.string().optional(),
      runsIn: z.enum(['dsh', 'herdr']).optional(),
    })
    .optional(),
  limit: MONEY,
  spent: z.object({ money: MONEY, unpricedRequests: z.number(), unpricedTokens: z.number() }),
  problem: z.custom<Problem>((value) => typeof fields(value).message === 'string').optional(),
})
const DATA = z.object({
  inForce: z.object({ session: z.string(), day: z.string() }),
  marks: z.record(z.string(), z.object({ at: z.number(), spent: MONEY, queued: IDS, goneOn: IDS })),
  records: z.array(RECORD),
})

export function limitsPath(dataFolder: string): string {
  return join(dataFolder, 'limits.json')
}

function stored(path: string): { data: LimitsData | undefined; isNewer: boolean } {
  try {
    const value = parseJson(String(readRegularFile(path)))
    const isNewer = Number(fields(value).formatVersion) > LIMITS_FORMAT
    return { data: DATA.safeParse(value).data as LimitsData | undefined, isNewer }
  } catch {
    return { data: undefined, isNewer: false }
  }
}

/** With no marks, whatever is over its limit is stopped afresh, so a file that cannot be read allows nothing more. */
export function readLimits(dataFolder: string): LimitsData {
  return stored(limitsPath(dataFolder)).data ?? { inForce: { session: '', day: '' }, marks: {}, records: [] }
}

/** Only the app writes it, of which one runs for each data folder. */
export function saveLimits(dataFolder: string, data: LimitsData): void {
  const path = limitsPath(dataFolder)
  const before = stored(path)
  if (before.isNewer) fail('newer-data', { name: path })
  try {
    if (!before.data && statsOf(path)) renameSync(path, path.replace(/\.json$/, `.unreadable-${Date.now()}.json`))
  } catch (error) {
    fail('not-saved', { name: path, detail: messageOf(error) })
  }
  savePrivately(path, { formatVersion: LIMITS_FORMAT, ...data })
}
