import { readdir, readFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { attachmentPath } from '../log/formats/dsh/file-names.ts'
import { Log } from '../log/log.ts'
import { Pacer } from '../log/pacer.ts'
import { privateFolder, statsOf } from '../places.ts'
import { replaceFile } from '../replace-file.ts'

/** A log names its images by their checksums. They are files of their own, in a DSH home or beside an unpacked export. */

export const MAX_IMAGE_BYTES = 20 * 1024 * 1024
const EXTENSIONS = ['png', 'jpg', 'webp', 'gif']
/** From an export's own log, and from a subagent's. */
const MEDIA = ['media', '../../media']

/** The file of an image, for a log in this folder. */
export function imageFile(digest: string, folder: string, homes: string[] = []): string | undefined {
  const stored = [join(folder, '../../..'), ...homes].map((root) => attachmentPath(root, digest))
  // Windows does not allow the colon, and unpackers put an underscore there.
  const names = [':', '_'].flatMap((mark) => EXTENSIONS.map((extension) => `sha256${mark}${digest}.${extension}`))
  return [...stored, ...MEDIA.flatMap((media) => names.map((name) => join(folder, media, name)))].find(isImageFile)
}

function isImageFile(path: string): boolean {
  const stats = statsOf(path)
  return stats !== undefined && stats.isFile() && stats.size <= MAX_IMAGE_BYTES
}

/** Where an import keeps an image. */
export function keptImage(digest: string, importFolder: string): string {
  return join(importFolder, 'images', digest)
}

async function digestsIn(path: string, signal: AbortSignal): Promise<Set<string>> {
  const digests = new Set<string>()
  const pacer = new Pacer(signal)
  const log = await Log.open({ path }, { signal })
  try {
    await log.read({ signal, settled: true, once: true, background: true })
    for (let position = 0; position < log.lineCount; position++) {
      for (const [, digest] of log.line(position).matchAll(/"sha256:([0-9a-f]{64})"/g)) digests.add(digest!)
      if (pacer.isDue) await pacer.pause()
    }
    return digests
  } finally {
    log.close()
  }
}

/** Finding a log's images takes a reading of all of it. */
async function mayHaveImages(folder: string): Promise<boolean> {
  const names = await Promise.all(MEDIA.map((media) => readdir(join(folder, media)).catch(() => [])))
  return (
    names.flat().some((name) => name.startsWith('sha256')) ||
    statsOf(join(folder, '../../../attachments')) !== undefined
  )
}

/** Copies the images that a log names, and that lie with it, into its import. */
export async function keepImages(path: string, importFolder: string, signal: AbortSignal): Promise<void> {
  const folder = dirname(path)
  if (!(await mayHaveImages(folder))) return
  for (const digest of await digestsIn(path, signal)) {
    const [file, kept] = [imageFile(digest, folder), keptImage(digest, importFolder)]
    if (file === undefined || statsOf(kept)) continue
    privateFolder(dirname(kept))
    replaceFile(kept, await readFile(file, { signal }), { mode: 0o600 })
  }
}
