import { statSync } from 'node:fs'
import { crc32 } from 'node:zlib'
import yauzl, { type Entry, type ZipFile } from 'yauzl'
import { AppError, checkLimit, fail, messageOf } from '#shared/errors.ts'
import { ByteFile } from './byte-file.ts'
import { isZip } from './sniff.ts'

export interface ZipEntry {
  /** Its place in the central directory. Entries are addressed by this, never by name. */
  index: number
  /** As the ZIP has it. It is only ever compared and shown. */
  path: string
  folders: string[]
  /** Empty for a folder. */
  name: string
  bytes: number
}

interface Directory {
  stamp: string
  stored: Entry[]
  entries: ZipEntry[]
}

/** A ZIP's logs are opened one after another, and listing it again for each would cost by the square of their number. */
let lastDirectory: Directory | undefined

async function directoryOf(path: string, zip: ZipFile): Promise<Directory> {
  const { ino, size, mtimeMs, ctimeMs } = statSync(path)
  const stamp = [path, ino, size, mtimeMs, ctimeMs].join(' ')
  if (lastDirectory?.stamp === stamp) return lastDirectory
  const stored = await Array.fromAsync(zip.eachEntry())
  const entries = stored.map(({ fileNameRaw, uncompressedSize: bytes }, index) => {
    const parts = fileNameRaw.toString().split(/[/\\]/)
    return { index, path: parts.join('/'), folders: parts.slice(0, -1), name: parts.at(-1)!, bytes }
  })
  return (lastDirectory = { stamp, stored, entries })
}

export class Zip {
  readonly name: string
  readonly entries: ZipEntry[]
  readonly #zip: ZipFile
  readonly #stored: Entry[]

  private constructor(name: string, zip: ZipFile, { entries, stored }: Directory) {
    this.name = name
    this.entries = entries
    this.#zip = zip
    this.#stored = stored
  }

  static isAt(path: string, name: string): boolean {
    const file = ByteFile.open(path, name)
    try {
      return isZip(file)
    } finally {
      file.close()
    }
  }

  static async with<T>(path: string, name: string, work: (zip: Zip) => T | Promise<T>): Promise<T> {
    const zip = await asZipError(name, () => yauzl.openPromise(path, { autoClose: false, decodeStrings: false }))
    try {
      checkLimit('zipEntries', zip.entryCount)
      return await work(new Zip(name, zip, await asZipError(name, () => directoryOf(path, zip))))
    } finally {
      zip.close()
    }
  }

  /** Inflates an entry, or about its first `maxBytes`, into a scratch file, where its lines can be reached by offset. */
  async unpack(index: number, signal: AbortSignal | undefined, maxBytes?: number): Promise<ByteFile> {
    const file = ByteFile.scratch()
    try {
      await this.#read(index, signal, (chunk) => file.append(chunk), maxBytes)
      return file
    } catch (error) {
      file.close()
      throw error
    }
  }

  async image(digest: string, maxBytes: number): Promise<Buffer | undefined> {
    const entry = this.entries.find(({ folders, name }) => folders.at(-1) === 'media' && name.includes(digest))
    if (!entry || entry.bytes > maxBytes) return undefined
    const chunks: Buffer[] = []
    await this.#read(entry.index, undefined, (chunk) => chunks.push(chunk))
    return Buffer.concat(chunks)
  }

  async #read(
    index: number,
    signal: AbortSignal | undefined,
    take: (chunk: Buffer) => void,
    maxBytes = Infinity,
  ): Promise<void> {
    const entry = this.#stored[index] ?? fail('session-gone')
    checkLimit('decodedBytes', Math.min(entry.uncompressedSize, maxBytes))
    await asZipError(this.name, async () => {
      let checksum = 0
      let bytes = 0
      // yauzl stops an entry that outgrows its declared size, but leaves the checksum to its caller.
      for await (const chunk of (await this.#zip.openReadStreamPromise(entry)) as AsyncIterable<Buffer>) {
        if (signal?.aborted) fail('cancelled')
        checksum = crc32(chunk, checksum)
        take(chunk)
        if ((bytes += chunk.length) >= maxBytes) return
      }
      if (checksum !== entry.crc32) throw new Error('an entry fails its checksum')
    })
  }
}

async function asZipError<T>(name: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work()
  } catch (error) {
    if (error instanceof AppError) throw error
    fail('broken-zip', { name, detail: messageOf(error) })
  }
}
