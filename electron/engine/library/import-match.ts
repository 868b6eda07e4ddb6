import { checkLimit, fail } from '#shared/errors.ts'
import { ByteFile } from '../log/bytes/byte-file.ts'
import { decodeFrames } from '../log/bytes/decode.ts'
import { startsFrame } from '../log/bytes/frames.ts'
import { Zip } from '../log/bytes/zip.ts'
import { openFile, type LogSource } from '../log/open-file.ts'
import { Pacer } from '../log/pacer.ts'
import { headerIn } from '../log/zip-logs.ts'

/** Whether a dropped file is one that was imported before, or a later state of one. Only the bytes prove either. */

async function isStartOf(
  open: () => ByteFile | Promise<ByteFile>,
  openWhole: () => ByteFile | Promise<ByteFile>,
  signal: AbortSignal,
): Promise<boolean> {
  const pacer = new Pacer(signal)
  const start = await open()
  let whole: ByteFile | undefined
  try {
    whole = await openWhole()
    let offset = 0
    for (const chunk of start.chunks()) {
      if (!chunk.equals(whole.read(offset, chunk.length))) return false
      offset += chunk.length
      if (pacer.isDue) await pacer.pause()
    }
    return true
  } finally {
    start.close()
    whole?.close()
  }
}

export function isStartOfFile(start: string, whole: string, signal: AbortSignal): Promise<boolean> {
  return isStartOf(
    () => ByteFile.open(start),
    () => ByteFile.open(whole),
    signal,
  )
}

/** A browser saves a second download as `name (1).zip`. */
export function isSameName(a: string, b: string): boolean {
  const [first, second] = [a, b].map((name) => name.replace(/ ?\(\d+\)(?=\.|$)/, ''))
  return first === second
}

/** Which session a log is of, by its header. */
export async function sessionOf(source: LogSource, signal: AbortSignal): Promise<string> {
  const { id, createdAt } = (await headerIn(await openFile(source, signal))) ?? {}
  return `${id} ${createdAt}`
}

/** A log's text, however it is framed. Damage is an error, since no text stands for it. */
async function textOf(source: LogSource, signal: AbortSignal): Promise<ByteFile> {
  const { file, name } = await openFile(source, signal)
  if (!startsFrame(file.read(0, 4))) return file
  const [text, pacer] = [ByteFile.scratch(), new Pacer(signal)]
  try {
    for (const piece of decodeFrames(file, 0, true)) {
      if (Buffer.isBuffer(piece)) text.append(piece)
      else if (piece.kind !== 'boundary') fail('not-a-log', { name })
      checkLimit('decodedBytes', text.size)
      if (pacer.isDue) await pacer.pause()
    }
    return text
  } catch (error) {
    text.close()
    throw error
  } finally {
    file.close()
  }
}

/** Whether the later file has all that the earlier one has, so that nothing is lost if it takes its place. */
export async function hasAllOf(later: string, earlier: string, name: string, signal: AbortSignal): Promise<boolean> {
  const zips = [later, earlier].filter((path) => Zip.isAt(path, name)).length
  if (zips === 1) return false
  if (zips === 0) {
    const text = (path: string) => (): Promise<ByteFile> => textOf({ path, name }, signal)
    return (await isStartOfFile(earlier, later, signal)) || isStartOf(text(earlier), text(later), signal)
  }
  return Zip.with(earlier, name, (before) =>
    Zip.with(later, name, async (now) => {
      const places = new Map(now.entries.map(({ path, index }) => [path, index]))
      for (const { path, index } of before.entries.filter(({ bytes }) => bytes > 0)) {
        const place = places.get(path)
        const open = (): Promise<ByteFile> => before.unpack(index, signal)
        if (place === undefined || !(await isStartOf(open, () => now.unpack(place, signal), signal))) return false
      }
      return true
    }),
  )
}
