import { statSync } from 'node:fs'
import { fail } from '#shared/errors.ts'
import type { ByteFile } from './bytes/byte-file.ts'
import { checkOn, isInDoubt, newSeen, noteWrite, sumOn, type Seen } from './bytes/seen.ts'
import { sniff } from './bytes/sniff.ts'
import { ZstdText } from './bytes/zstd-text.ts'
import { loadZstd } from './bytes/zstd.ts'
import { isStored } from './databases.ts'
import type { Body, LogEvent } from './events/event.ts'
import { parseJson } from '../json.ts'
import type { Format } from './formats/format.ts'
import { formatOf } from './formats/formats.ts'
import { decodeLine, lineCount } from './lines.ts'
import type { Session } from './model/session.ts'
import { openFile, type LogFile, type LogSource } from './open-file.ts'
import { outlineOf } from './outline.ts'
import { Pacer } from './pacer.ts'
import { ReadAhead } from './read-ahead.ts'
import { newReading, readOn, readPiece, type Observer, type Reading } from './reader.ts'
import { pagesOf, StoredModel, type Pages } from './stored-model.ts'

export type { LogSource }

/** What a file was when it was read, by which to tell later that it has only grown. It is JSON. */
export interface Mark {
  name: string
  /** Its unfinished end was taken for what it is. */
  sealed: boolean
  seen: Seen
}

export interface Snapshot {
  mark: Mark
  /** A `Reading`, of as much as the mark covers or of less. */
  pages: Pages
}

export interface OpenOptions {
  signal?: AbortSignal
  snapshot?: Snapshot
  /** Do not wait until the snapshot is `loaded`. Whatever touches a damaged page of it then throws a `DamagedModel`. */
  atOnce?: boolean
  /** A log that was read to its end and is about to be closed. If this file begins with the same bytes, its reading is taken over. */
  continues?: Log
  /** Fail at a line that is past a limit, instead of skipping it. */
  strict?: boolean
  /** It goes on from the `snapshot` too, which must have been taken with it. */
  observer?: Observer
}

export interface ReadOptions {
  signal?: AbortSignal
  /** Whether nobody is writing the file. */
  settled: boolean
  /** Nobody is waiting for this log, so it takes one core only. */
  background?: boolean
  /** For how long it leaves the other core to something else at first. */
  aloneMs?: number
  /** It will be neither refreshed nor stored, so no checksums are taken by which to notice an edit. */
  once?: boolean
  /** Called between slices of the work. */
  onProgress?: () => void | Promise<void>
}

/** DSH writes a frame in one go, so a file that has been still this long is not in the middle of one. */
const SETTLE_MS = 5000
const OPENING_LINES = 50

export function hasSettled(modifiedMs: number): boolean {
  return Math.abs(Date.now() - modifiedMs) >= SETTLE_MS
}

/** An open log: its session so far, and the way back to any of its lines. */
export class Log {
  readonly file: ByteFile
  readonly reading: Reading
  /** It was opened from a snapshot, since which its file has only grown. */
  readonly goesOn: boolean
  readonly #text: ZstdText
  readonly #seen: Seen
  #stored: StoredModel | undefined
  #paused: Generator<void> | undefined

  private constructor(file: ByteFile, reading: Reading, seen: Seen | undefined, observer: Observer | undefined) {
    this.file = file
    this.goesOn = seen !== undefined
    this.reading = Object.assign(reading, { observer, observed: observer && (reading.observed ?? observer.start()) })
    this.#seen = seen ?? newSeen(file)
    this.#text = new ZstdText(file)
  }

  /** Opens a log without reading it. A `snapshot` of the same file saves reading again what it covers. */
  static async open(source: LogSource, options: OpenOptions = {}): Promise<Log> {
    const { signal, continues, snapshot, observer } = options
    let opened: LogFile | undefined
    let stored: StoredModel | undefined
    try {
      await loadZstd()
      const { file, name, isMade } = (opened = await openFile(source, signal))
      const saved = structuredClone((continues ?? snapshot)?.mark)
      // In another file than the one that was read, only the checksums tell whether the bytes are the same.
      if (saved && (isMade || continues)) Object.assign(saved.seen, { inode: file.stats.ino, changedMs: 0 })
      const seen = saved?.name === name && (await onlyGrew(file, saved, signal)) ? saved.seen : undefined
      if (seen && continues) return new Log(file, continues.reading, seen, observer)
      stored = seen && (await restore(snapshot!.pages, options.atOnce))
      const log = new Log(file, stored?.reading ?? firstReading(file, name, options.strict), seen, observer)
      log.#stored = stored
      return log
    } catch (error) {
      opened?.file.close()
      throw error
    } finally {
      if (!stored) snapshot?.pages.close?.()
    }
  }

  get session(): Session {
    return this.reading.session
  }

  /** Work on the whole session should wait for this, or it would load all the pages in one go. */
  get loaded(): Promise<void> {
    return this.#stored?.loaded ?? Promise.resolve()
  }

  get isLoaded(): boolean {
    return this.#stored?.isLoaded ?? true
  }

  get format(): Format {
    return formatOf(this.session)
  }

  get lineCount(): number {
    return lineCount(this.reading.lines)
  }

  /** Whether reading it as settled could say more: it ends in something unfinished, or nothing has shown it to be a log. */
  get isUndecided(): boolean {
    const { byteOffset, lines, recognised, sealed } = this.reading
    return !sealed && (byteOffset < this.file.size || lines.carry.length > 0 || !recognised)
  }

  /** Reads to the end of the file in short slices. After a cancellation, the next call goes on where this stopped. */
  async read(options: ReadOptions): Promise<void> {
    const { signal, once = false, onProgress } = options
    const steps = (this.#paused ??= this.#steps(options))
    const pacer = new Pacer(signal)
    for (let isSummed = once, isRead = false; !isSummed || !isRead;) {
      isSummed ||= sumOn(this.#seen, this.file)
      isRead ||= steps.next().done === true
      if (!pacer.isDue || (isSummed && isRead)) continue
      await onProgress?.()
      await pacer.pause()
    }
    this.#paused = undefined
  }

  *#steps({ settled, background, aloneMs = 0 }: ReadOptions): Generator<void> {
    const ahead = background ? undefined : new ReadAhead(this.file, aloneMs)
    try {
      yield* readOn(this.reading, this.file, { settled, ahead, onText: this.#text.keeper() })
    } finally {
      ahead?.close()
    }
  }

  /** Reads just enough to refuse a file that is not a log, or that is past a limit from the start. */
  recognise(): void {
    const steps = (this.#paused ??= readOn(this.reading, this.file, { settled: true }))
    while ((!this.reading.recognised || this.lineCount < OPENING_LINES) && !steps.next().done);
  }

  /**
   * Takes in the file's new length. False means that it changed in another way, and must be opened again. Of a long
   * file each call compares only a part, so call again while it `isInDoubt`.
   */
  refresh(path: string): boolean {
    if (this.#paused) return true
    if (isStored(path)) return false
    this.file.refresh()
    // A file that was renamed over this one leaves ours open and unchanged.
    if (statSync(path, { throwIfNoEntry: false })?.ino !== this.file.stats.ino) return false
    return mayOnlyHaveGrown(this.file, this.mark)
  }

  /** Whether a part of the file has not been compared since it was last written to. */
  get isInDoubt(): boolean {
    return isInDoubt(this.#seen)
  }

  get mark(): Mark {
    return { name: this.reading.name, sealed: this.reading.sealed, seen: this.#seen }
  }

  snapshot(): Snapshot & { pages: Map<number, Uint8Array> } {
    outlineOf(this.reading)
    return { mark: structuredClone(this.mark), pages: new Map(pagesOf(this.reading)) }
  }

  line(position: number): string {
    const { lines, encoding, seekPoints } = this.reading
    const start = lines.offsets[position]
    const end = lines.offsets[position + 1]
    if (start === undefined || end === undefined || lines.skipped.has(position)) return ''
    if (encoding === 'jsonl') return decodeLine(this.file.read(start, end - start))
    return decodeLine(this.#text.read(seekPoints, lines.textBytes, start, end))
  }

  /** The events in a line, which can be several. */
  events(position: number | undefined): LogEvent[] {
    return position === undefined ? [] : this.format.readEvents(parseJson(this.line(position)))
  }

  bodies(position: number | undefined): Body[] {
    return this.events(position).map(({ body }) => body)
  }

  close(): void {
    this.#paused?.return(undefined)
    this.#stored?.close()
    this.#text.close()
    this.file.close()
  }
}

/** A session, and the way back to its events. */
export type Excerpt = Pick<Log, 'session' | 'bodies'>

/** Reads a piece of a log that is already in memory, such as the end of one on another machine. */
export function readExcerpt(text: Buffer, format: Format): Excerpt {
  const { session, lines } = readPiece(text, format)
  const line = (position: number): string => decodeLine(text, lines.offsets[position], lines.offsets[position + 1])
  const bodies: Excerpt['bodies'] = (position) =>
    position === undefined ? [] : format.readEvents(parseJson(line(position))).map(({ body }) => body)
  return { session, bodies }
}

function mayOnlyHaveGrown(file: ByteFile, { sealed, seen }: Mark): boolean {
  seen.isEdited ||= sealed && file.size !== seen.size
  noteWrite(seen, file)
  checkOn(seen, file)
  return !seen.isEdited
}

async function onlyGrew(file: ByteFile, saved: Mark, signal: AbortSignal | undefined): Promise<boolean> {
  const pacer = new Pacer(signal)
  while (mayOnlyHaveGrown(file, saved) && isInDoubt(saved.seen)) if (pacer.isDue) await pacer.pause()
  return !saved.seen.isEdited
}

function firstReading(file: ByteFile, name: string, strict: boolean | undefined): Reading {
  const encoding = sniff(file, name)
  return encoding === 'zip' ? fail('other-zip', { name }) : newReading(name, encoding, strict)
}

/** Undefined if there is no model, or a damaged one. */
async function restore(pages: Pages, atOnce = false): Promise<StoredModel | undefined> {
  try {
    const stored = new StoredModel(pages)
    if (!atOnce) await stored.loaded
    return stored
  } catch {
    return undefined
  }
}
