import { readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { fail, messageOf } from '#shared/errors.ts'
import { parseJson } from '../json.ts'
import { readRegularFile, savePrivately, statsOf } from '../places.ts'

/**
 * The concerns of which the user said "It is fine". They cannot be made again from the logs, so they stand apart from
 * the index. Each is a file named by the concern's id, so processes need no lock.
 */

const DISMISSAL_FORMAT = 1
const NEWER = z.object({ formatVersion: z.int().gt(DISMISSAL_FORMAT) })
/** A file that is still being written has a longer name. */
const RECORD_NAME = /^([0-9a-f]{32})\.json$/

function folderIn(dataFolder: string): string {
  return join(dataFolder, 'dismissed-concerns')
}

/** If they cannot be read, every concern shows. */
export function dismissedIn(dataFolder: string): Set<string> {
  try {
    return new Set(readdirSync(folderIn(dataFolder)).flatMap((name) => RECORD_NAME.exec(name)?.[1] ?? []))
  } catch {
    return new Set()
  }
}

export function setDismissed(dataFolder: string, id: string, isDismissed: boolean): void {
  const name = join(folderIn(dataFolder), `${id}.json`)
  if (isDismissed === (statsOf(name) !== undefined)) return
  if (isDismissed)
    return savePrivately(name, { formatVersion: DISMISSAL_FORMAT, dismissedAt: new Date().toISOString() })
  let isNewer
  try {
    isNewer = NEWER.safeParse(parseJson(String(readRegularFile(name)))).success
    if (!isNewer) rmSync(name, { force: true })
  } catch (error) {
    fail('not-saved', { name, detail: messageOf(error) })
  }
  if (isNewer) fail('newer-data', { name })
}
