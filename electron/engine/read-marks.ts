import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
import { fail, messageOf } from '#shared/errors.ts'
import type { ReadMark } from '#shared/inbox.ts'
import { fields, number, parseJson, string } from './json.ts'
import { privateFolder, readRegularFile, statsOf } from './places.ts'

/**
 * How far the user has read. It cannot be made again from the logs, so it stands apart from the index. The file is only
 * ever added to, so processes need no lock, and a damaged line costs one mark.
 */

const MARKS_FORMAT = 1
const FILE_NAME = 'read-marks.ndjson'

function append(dataFolder: string, records: object[]): void {
  const name = join(privateFolder(dataFolder), FILE_NAME)
  try {
    // The first line break ends whatever a crash has left unfinished.
    appendFileSync(name, `\n${records.map((record) => JSON.stringify(record)).join('\n')}`, { mode: 0o600 })
  } catch (error) {
    fail('not-saved', { name, detail: messageOf(error) })
  }
}

function begin(dataFolder: string, unreadFrom: number): void {
  try {
    append(dataFolder, [{ formatVersion: MARKS_FORMAT, unreadFrom }])
  } catch {
    // A data folder that cannot be written is reported by the index, and by Diagnostics.
  }
}

/** Every host calls this as it starts. What happened before the first did is history, and not news. */
export function markWhereUnreadBegins(dataFolder: string): void {
  if (!statsOf(join(dataFolder, FILE_NAME))) begin(dataFolder, Date.now())
}

export interface Marks {
  unreadFrom: number
  upTo: Map<string, number>
}

export class ReadMarks {
  readonly #folder: string
  readonly #path: string
  readonly #openedAt = Date.now()
  #known: (Marks & { stamp: string; isNewer: boolean }) | undefined

  constructor(dataFolder: string) {
    this.#folder = dataFolder
    this.#path = join(dataFolder, FILE_NAME)
  }

  get current(): Marks {
    return this.#load()
  }

  add(marks: ReadMark[]): void {
    const known = this.#load()
    const further = marks.filter(({ name, upTo }) => upTo > (known.upTo.get(name) ?? -Infinity))
    if (further.length === 0) return
    if (known.isNewer) fail('newer-data', { name: this.#path })
    append(this.#folder, further)
  }

  #load(): Marks & { isNewer: boolean } {
    const stats = statsOf(this.#path)
    const stamp = [stats?.ino, stats?.size, stats?.mtimeMs].join()
    if (this.#known?.stamp === stamp) return this.#known
    const upTo = new Map<string, number>()
    let unreadFrom: number | undefined
    let isNewer = false
    for (const line of this.#text().split('\n').filter(Boolean)) {
      const record = fields(parseJson(line))
      const [name, time] = [string(record.name), number(record.upTo)]
      if (name !== undefined && time !== undefined) upTo.set(name, Math.max(time, upTo.get(name) ?? time))
      unreadFrom ??= number(record.unreadFrom)
      isNewer ||= (number(record.formatVersion) ?? 0) > MARKS_FORMAT
    }
    if (unreadFrom === undefined && !isNewer) begin(this.#folder, this.#openedAt)
    this.#known = { stamp, isNewer, upTo, unreadFrom: unreadFrom ?? this.#openedAt }
    return this.#known
  }

  #text(): string {
    try {
      return String(readRegularFile(this.#path))
    } catch {
      // The list of sessions must not fail for its marks. Adding one says what is wrong with the file.
      return ''
    }
  }
}
