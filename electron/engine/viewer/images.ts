import { readFile } from 'node:fs/promises'
import { dirname } from 'node:path'
import { imageFile, keptImage, MAX_IMAGE_BYTES } from '../library/image-files.ts'
import { logAt, type Location } from '../library/location.ts'
import { Zip } from '../log/bytes/zip.ts'
import { digestOf } from '../log/formats/dsh/file-names.ts'
import { statsOf } from '../places.ts'

async function bytesOf(digest: string, location: Location, homes: string[]): Promise<Buffer | undefined> {
  const { origin } = location
  const source = 'agent' in origin ? undefined : logAt(location)?.source
  if (!source) return undefined
  const { path, name = path, entry } = source
  const packed =
    entry === undefined ? undefined : await Zip.with(path, name, (zip) => zip.image(digest, MAX_IMAGE_BYTES))
  if (packed) return packed
  const kept = keptImage(digest, dirname(path))
  if (origin.kind === 'import' && statsOf(kept)?.isFile()) return readFile(kept)
  const file = imageFile(digest, dirname((origin.kind === 'import' && origin.path) || path), homes)
  return file === undefined ? undefined : readFile(file)
}

/** An image by its id, from the export or the import that holds the log, the home that it is in, or the user's own homes. */
export async function imageUrl(location: Location, homes: string[], attachmentId: string): Promise<string | null> {
  const digest = digestOf(attachmentId)
  const bytes = digest === undefined ? undefined : await bytesOf(digest, location, homes)
  // Chromium tells raster formats by their bytes. It takes SVG, which can hold links, only under its own type.
  return bytes ? `data:image/png;base64,${bytes.toString('base64')}` : null
}
