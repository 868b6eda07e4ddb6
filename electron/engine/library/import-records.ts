import { readdirSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { z } from 'zod'
import { importKey, importOf } from '#shared/keys.ts'
import { parseJson } from '../json.ts'
import { readRegularFile, statsOf } from '../places.ts'
import type { Found } from './discovery.ts'

/** How an import lies on the disk: `imports/<id>/original`, with `import.json` beside it. Any thread may look. */

export const IMPORT_FORMAT = 1
export const RECORD_NAME = 'import.json'
const COPY_NAME = /^original(?:-\d+)?$/

const RECORD = z.object({
  formatVersion: z.literal(IMPORT_FORMAT),
  name: z.string(),
  originalPath: z.string(),
  importedAt: z.number(),
  /** For a ZIP, its logs' places in it, an export's own session first. */
  entries: z.array(z.int()).min(1).optional(),
  /** The copy's name, after an update. Each has a new one, so that writing the record is the one step that makes it count. */
  copy: z.string().regex(COPY_NAME).optional(),
})
export type ImportRecord = z.infer<typeof RECORD>

export interface Stored {
  id: string
  folder: string
  /** Our copy of the file. */
  copy: string
  /** The copy is what matters. Without its record it still opens, under a plain name. */
  record: ImportRecord | undefined
  /** A newer version of this app wrote it. */
  isNewer: boolean
}

export function copiesIn(folder: string): string[] {
  return statsOf(folder)?.isDirectory() ? readdirSync(folder).filter((name) => COPY_NAME.test(name)) : []
}

export function storedIn(folder: string, id: string): Stored {
  let written: unknown
  try {
    written = parseJson(String(readRegularFile(join(folder, RECORD_NAME))))
  } catch {}
  const record = RECORD.safeParse(written).data
  const isNewer = !record && z.object({ formatVersion: z.int().gt(IMPORT_FORMAT) }).safeParse(written).success
  return { id, folder, copy: join(folder, (record ? record.copy : copiesIn(folder)[0]) ?? 'original'), record, isNewer }
}

export function logsOf({ id, copy, record }: Pick<Stored, 'id' | 'copy' | 'record'>): Found[] {
  const { name = id.slice(0, 12), originalPath, entries, importedAt = 0 } = record ?? {}
  return (entries ?? [undefined]).map((entry) => {
    const key = importKey(id, entry)
    return {
      key,
      source: { path: copy, name, entry },
      stamp: String(importedAt),
      identity: key,
      modifiedMs: importedAt,
      origin: { kind: 'import', name, path: originalPath },
    }
  })
}

/** A copy in the making is in a folder named after the process that makes it. */
export function unfinishedFolder(imports: string, id: string): string {
  return join(imports, `unfinished-${process.pid}-${id}`)
}

export function makerOf(folderName: string): number | undefined {
  return Number(/^unfinished-(\d+)-/.exec(folderName)?.[1]) || undefined
}

/** An imported log as it is now. While it is still being copied, it is read from the user's file. */
export function importAt(imports: string, key: string): Found | undefined {
  const id = importOf(key)
  if (id === undefined) return undefined
  // In this order, since the one folder becomes the other.
  const { record } = storedIn(unfinishedFolder(imports, id), id)
  if (record) return { ...logsOf({ id, copy: record.originalPath, record })[0]!, stamp: 'unfinished' }
  const stored = storedIn(join(imports, id), id)
  if (stored.isNewer || !statsOf(stored.folder)) return undefined
  return logsOf(stored).find((log) => log.key === key)
}

export function removeFolder(folder: string): Promise<void> {
  return rm(folder, { recursive: true, force: true })
}
