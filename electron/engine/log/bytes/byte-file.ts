import {
  closeSync,
  constants,
  fstatSync,
  futimesSync,
  openSync,
  readSync,
  unlinkSync,
  writeFileSync,
  type Stats,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import { fail, messageOf } from '#shared/errors.ts'

const WINDOW_BYTES = 256 * 1024

/** Turns a failed system call on a source file into an error that names the cause. */
export function failToRead(name: string, error: unknown): never {
  const { code } = error as NodeJS.ErrnoException
  if (code === 'ENOENT' || code === 'ENOTDIR') fail('missing-file', { name })
  fail(code === 'EISDIR' ? 'not-a-file' : 'unreadable', { name, detail: messageOf(error) })
}

/** The most that a `glance` gives. */
export const GLANCE_BYTES = 256 * 1024
const glanced = Buffer.allocUnsafeSlow(GLANCE_BYTES)

/** A full disk is no fault of the log that is being unpacked. */
function inScratchFolder<T>(write: () => T): T {
  try {
    return write()
  } catch (error) {
    fail('not-saved', { name: join(tmpdir(), 'dsh-companion-…'), detail: messageOf(error) })
  }
}

/** An open file, read by offset. Reads are synchronous: this runs in reader threads. */
export class ByteFile {
  readonly fd: number
  /** As of opening, or of the last `refresh`. Nothing past its size is read. */
  stats: Stats
  #window: Buffer = Buffer.alloc(0)
  #windowOffset = 0

  constructor(fd: number) {
    this.fd = fd
    this.stats = fstatSync(fd)
  }

  static open(path: string, name = basename(path)): ByteFile {
    let file: ByteFile
    try {
      // Without O_NONBLOCK, opening a named pipe would wait for a writer.
      file = new ByteFile(openSync(path, constants.O_RDONLY | constants.O_NONBLOCK))
    } catch (error) {
      failToRead(name, error)
    }
    if (file.stats.isFile()) return file
    file.close()
    fail('not-a-file', { name })
  }

  /** A temporary file without a name, so that no log text outlives the process, however it ends. */
  static scratch(): ByteFile {
    const path = join(tmpdir(), `dsh-companion-${crypto.randomUUID()}`)
    const file = new ByteFile(inScratchFolder(() => openSync(path, 'wx+', 0o600)))
    unlinkSync(path)
    return file
  }

  get size(): number {
    return this.stats.size
  }

  refresh(): void {
    this.stats = fstatSync(this.fd)
    this.#window = Buffer.alloc(0)
  }

  append(bytes: Uint8Array): void {
    inScratchFolder(() => writeFileSync(this.fd, bytes))
    this.refresh()
  }

  /** Gives a scratch file the age of the file that it was unpacked from, by which a torn end is judged. */
  dateAs({ stats }: ByteFile): this {
    inScratchFolder(() => futimesSync(this.fd, stats.atime, stats.mtime))
    this.refresh()
    return this
  }

  /** Up to `length` bytes, fewer at the end of the file. Small neighbouring reads share one system call. */
  read(offset: number, length: number): Buffer {
    const wanted = Math.min(length, this.size - offset)
    if (wanted <= 0) return Buffer.alloc(0)
    const start = this.#reach(offset, wanted)
    return this.#window.subarray(start, start + wanted)
  }

  /** A little-endian number of up to six bytes, unless the file ends first. It leaves no garbage. */
  numberAt(offset: number, length: number): number | undefined {
    if (offset + length > this.size) return undefined
    const start = this.#reach(offset, length)
    return start + length <= this.#window.length ? this.#window.readUIntLE(start, length) : undefined
  }

  /** Moves the window over these bytes, and returns where they start in it. */
  #reach(offset: number, wanted: number): number {
    if (offset < this.#windowOffset || offset + wanted > this.#windowOffset + this.#window.length) {
      const window = Buffer.allocUnsafe(Math.min(Math.max(wanted, WINDOW_BYTES), this.size - offset))
      this.#window = window.subarray(0, readSync(this.fd, window, 0, window.length, offset))
      this.#windowOffset = offset
    }
    return offset - this.#windowOffset
  }

  /** As `read`, for a checksum: the bytes last only until the next glance at any file, and leave no garbage. */
  glance(offset: number, length = GLANCE_BYTES): Buffer {
    return glanced.subarray(0, readSync(this.fd, glanced, 0, Math.max(0, Math.min(length, this.size - offset)), offset))
  }

  *chunks(start = 0, end = this.size): Generator<Buffer> {
    for (let offset = start; offset < end;) {
      const chunk = this.read(offset, Math.min(WINDOW_BYTES, end - offset))
      if (chunk.length === 0) return
      offset += chunk.length
      yield chunk
    }
  }

  close(): void {
    closeSync(this.fd)
  }
}
