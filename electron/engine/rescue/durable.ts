import { createHash } from 'node:crypto'
import { constants, createReadStream, renameSync } from 'node:fs'
import { copyFile, open, rm, type FileHandle } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { whenReleased } from '../replace-file.ts'

/** Steps that are on the disk when they return, so that a power cut cannot put them in another order. */

export interface Attributes {
  mode: number
  uid: number
  gid: number
  mtimeMs: number
}

/** DSH passes over a file of this name, wherever in `sessions` it lies. */
export function draftBeside(path: string): string {
  return join(dirname(path), '.dsh-companion-draft')
}

export async function sha256Of(path: string): Promise<string> {
  const hash = createHash('sha256')
  await pipeline(createReadStream(path), hash)
  return hash.digest('hex')
}

async function flush(path: string, flags: string, first?: (file: FileHandle) => Promise<void>): Promise<void> {
  await using file = await open(path, flags)
  await first?.(file)
  await file.sync()
}

/** Windows cannot open a folder, and keeps a journal of names itself. */
export async function flushFolder(folder: string): Promise<void> {
  if (process.platform !== 'win32') await flush(folder, 'r')
}

/** `to` must be new. */
export async function copyDurably(from: string, to: string, { mode, uid, gid, mtimeMs }: Attributes): Promise<void> {
  await copyFile(from, to, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE)
  // The copy of a file that is read-only is so too, and only Windows must be able to write what it flushes.
  await flush(to, process.platform === 'win32' ? 'r+' : 'r', async (file) => {
    // Under sudo, the user's DSH could not write to a log that became root's.
    if (process.getuid?.() === 0) await file.chown(uid, gid)
    await file.chmod(mode)
    await file.utimes(new Date(), mtimeMs / 1000)
  })
}

export async function renameDurably(from: string, to: string): Promise<void> {
  whenReleased(() => renameSync(from, to))
  await flushFolder(dirname(to))
}

export async function removeDurably(path: string): Promise<void> {
  await rm(path, { force: true })
  await flushFolder(dirname(path))
}
