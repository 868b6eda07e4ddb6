import { readFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import type { Location } from '../library/library-service.ts'
import { Zip } from '../log/bytes/zip.ts'
import { attachmentPath, digestOf } from '../log/formats/dsh/file-names.ts'
import { statsOf } from '../places.ts'

const MAX_BYTES = 20 * 1024 * 1024
const EXTENSIONS = ['png', 'jpg', 'webp', 'gif']

/** An image by its id, from the export that holds the log, the home that the log is in, or the user's own homes. */
export async function imageUrl(location: Location, homes: string[], attachmentId: string): Promise<string | null> {
  const digest = digestOf(attachmentId)
  if (digest === undefined || 'file' in location) return null
  const imported = location.origin.kind === 'import' ? location.origin : undefined
  const packed =
    imported && 'source' in location && location.source.entry !== undefined
      ? await Zip.with(location.source.path, imported.name, (zip) => zip.image(digest, MAX_BYTES))
      : undefined
  const folder = 'folder' in location ? location.folder : dirname(imported?.path ?? location.source.path)
  const path = placesFor(digest, folder, homes).find((candidate) => {
    const stats = statsOf(candidate)
    return stats?.isFile() && stats.size <= MAX_BYTES
  })
  const bytes = packed ?? (path === undefined ? undefined : await readFile(path))
  // Chromium tells raster formats by their bytes. It takes SVG, which can hold links, only under its own type.
  return bytes ? `data:image/png;base64,${bytes.toString('base64')}` : null
}

function placesFor(digest: string, folder: string, homes: string[]): string[] {
  const stored = [join(folder, '../../..'), ...homes].map((root) => attachmentPath(root, digest))
  // An unpacked export. Windows does not allow the colon, and unpackers put an underscore there.
  const names = [':', '_'].flatMap((mark) => EXTENSIONS.map((extension) => `sha256${mark}${digest}.${extension}`))
  return [...stored, ...['media', '../../media'].flatMap((media) => names.map((name) => join(folder, media, name)))]
}
