import { isUtf8 } from 'node:buffer'
import { fail } from '#shared/errors.ts'
import type { ByteFile } from './byte-file.ts'
import { FRAME_MAGIC, startsFrame } from './frames.ts'

export type Container = 'jsonl' | 'jsonl.zstd' | 'zip'

/* oxlint-disable no-control-regex -- these patterns match bytes, read as Latin-1 */
const ZIP = /^PK(\x03\x04|\x05\x06)/
const UTF_16 = /^(\xff\xfe|\xfe\xff|\{\x00"\x00|\x00\{\x00")/
const PICTURE = /^(\x89PNG|\xff\xd8\xff|GIF8|RIFF.{4}WEBP|BM.{4}\x00{4}|.{4}ftyp(heic|avif)|<svg)/s
const OTHER_FORMATS = {
  PDF: /^%PDF/,
  gzip: /^\x1f\x8b/,
  '7-Zip': /^7z\xbc\xaf/,
  RAR: /^Rar!/,
  SQLite: /^(SQLite format|7\x7f\x06[\x82\x83])/,
  tar: /^.{257}ustar/s,
}
/* oxlint-enable no-control-regex */

export function isZip(file: ByteFile): boolean {
  return ZIP.test(file.read(0, 4).toString('latin1'))
}

/** Tells what a file is by its content. What cannot be a log is refused, with what it is instead. */
export function sniff(file: ByteFile, name: string): Container {
  const opening = file.read(0, 64 * 1024)
  if (opening.length === 0) fail('empty-file', { name })
  if (startsFrame(opening) || opening.equals(FRAME_MAGIC.subarray(0, opening.length))) return 'jsonl.zstd'

  const signature = opening.toString('latin1', 0, 512)
  if (isZip(file)) return 'zip'
  if (UTF_16.test(signature)) fail('utf-16', { name })
  if (PICTURE.test(signature)) fail('picture', { name })
  for (const [format, pattern] of Object.entries(OTHER_FORMATS)) {
    if (pattern.test(signature)) fail('other-format', { name, format })
  }
  // Frames after a damaged start.
  const frameAt = opening.indexOf(FRAME_MAGIC)
  return frameAt > 0 && !(signature.startsWith('{"') && isUtf8(opening.subarray(0, 100))) ? 'jsonl.zstd' : 'jsonl'
}
