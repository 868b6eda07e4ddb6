/**
 * A reading as numbered pages. The first is all that stays small. Whatever grows with the log has pages of its own, so
 * a log that has grown changes few of them, and a view of some rows needs few.
 */
import { deserialize, serialize } from 'node:v8'
import { Pacer } from './pacer.ts'
import type { Reading } from './reader.ts'

export type Page = [place: number, bytes: Uint8Array]

export interface Pages {
  get(place: number): Uint8Array | undefined
  /** No more of them will be asked for. It may be called twice. */
  close?(): void
}

/** A page is missing, damaged, or from a newer V8. A stored model only saves time, so the log is then read again. */
export class DamagedModel extends Error {}

const FIRST = 0
const ITEMS_PER_PAGE = 512
const PLACES_PER_PART = 2 ** 24

/** Where a part of a reading is. Nothing else in the reading may refer to an object in a part, which would become two. */
type Slot<T> = [holder: Record<string, T>, key: string]

function slot<Holder, Key extends keyof Holder & string>(holder: Holder, key: Key): Slot<Holder[Key]> {
  return [holder as Record<string, Holder[Key]>, key]
}

/** These are loaded page by page. */
function listsOf(reading: Reading): Slot<unknown[]>[] {
  const { session } = reading
  return [
    slot(reading.lines, 'offsets'),
    slot(reading, 'outline'),
    slot(reading, 'seekPoints'),
    slot(session, 'rows'),
    slot(session, 'charges'),
    slot(session.activity, 'stretches'),
    slot(session.deeds, 'list'),
    slot(session.requests, 'spans'),
    slot(session.surface, 'seqs'),
    slot(session.surface, 'positions'),
    slot(session.surface, 'rowIds'),
    slot(session.turns, 'rowIds'),
  ]
}

/** Each of these is one page. They are what it takes to read on, and no view of rows needs them. */
function tablesOf(reading: Reading): Slot<unknown>[] {
  const { calls, queues, branches } = reading.session
  return [
    slot(reading, 'observed'),
    slot(reading, 'memory'),
    slot(reading.session, 'troubled'),
    slot(calls, 'known'),
    slot(calls, 'unpassed'),
    slot(queues, 'deliveries'),
    slot(branches, 'nodeEnds'),
  ]
}

const placeOfTable = (table: number): number => FIRST + 1 + table
const placeOfItem = (list: number, index: number): number =>
  (list + 1) * PLACES_PER_PART + Math.floor(index / ITEMS_PER_PAGE)

interface FirstPage {
  rest: Reading
  lengths: number[]
}

export function* pagesOf(reading: Reading): Generator<Page> {
  const [lists, tables] = [listsOf(reading), tablesOf(reading)]
  const lengths = lists.map(([holder, key]) => holder[key]!.length)
  const rest = without(reading, [...lists, ...tables, slot(reading, 'observer')]) as Reading
  yield [FIRST, serialize({ rest, lengths } satisfies FirstPage)]
  for (const [table, [holder, key]] of tables.entries()) yield [placeOfTable(table), serialize(holder[key])]
  for (const [list, [holder, key]] of lists.entries()) {
    for (let index = 0; index < lengths[list]!; index += ITEMS_PER_PAGE)
      yield [placeOfItem(list, index), serialize(holder[key]!.slice(index, index + ITEMS_PER_PAGE))]
  }
}

/** A copy of the plain objects that lead to some slots, with those slots empty. */
function without(holder: object, slots: Slot<unknown>[]): object {
  const holders = new Set<unknown>(slots.map(([one]) => one))
  const members = Object.entries(holder).map(([key, value]: [string, object]) => {
    const isEmptied = slots.some(([one, name]) => one === holder && name === key)
    return [key, isEmptied ? undefined : holders.has(value) ? without(value, slots) : value]
  })
  return Object.fromEntries(members) as object
}

/** A reading that can be used at once. A page is loaded when something in it is touched, or else in the background. */
export class StoredModel {
  readonly reading: Reading
  /** Settles when the reading is plain data again. */
  readonly loaded: Promise<void>
  readonly #closed = new AbortController()
  readonly #pages: Pages
  /** For each page that has not been loaded, what puts it in its place. */
  readonly #due = new Map<number, (page: never) => void>()

  constructor(pages: Pages) {
    this.#pages = pages
    const { rest, lengths } = this.#read(FIRST) as FirstPage
    this.reading = rest
    const unveil = listsOf(rest).map((at, list) => this.#openList(at, list, lengths[list]!))
    for (const [table, at] of tablesOf(rest).entries()) this.#openTable(at, placeOfTable(table))
    this.loaded = this.#loadRest(unveil)
    this.loaded.catch(() => {})
  }

  get isLoaded(): boolean {
    return this.#due.size === 0
  }

  close(): void {
    this.#closed.abort()
  }

  async #loadRest(unveil: (() => void)[]): Promise<void> {
    const pacer = new Pacer(this.#closed.signal)
    try {
      for (const place of this.#due.keys()) {
        await pacer.pause()
        this.#load(place)
      }
      for (const one of unveil) one()
    } finally {
      this.#pages.close?.()
    }
  }

  /** Returns what puts the plain list in the place of its stand-in, unless the fold has put another there. */
  #openList([holder, key]: Slot<unknown[]>, list: number, length: number): () => void {
    const items: unknown[] = []
    items.length = length
    for (let start = 0; start < length; start += ITEMS_PER_PAGE) {
      this.#due.set(placeOfItem(list, start), (page: unknown[]) => {
        for (let at = 0; at < page.length; at++) items[start + at] = page[at]
      })
    }
    // An array's methods come to each item through these too.
    const touching =
      <Rest extends unknown[], T>(access: (list: unknown[], name: string | symbol, ...rest: Rest) => T) =>
      (_items: unknown[], name: string | symbol, ...rest: Rest): T => {
        if (typeof name === 'string' && Number(name) < length) this.#load(placeOfItem(list, Number(name)))
        return access(items, name, ...rest)
      }
    const { get, has, set, deleteProperty } = Reflect
    const standIn = (holder[key] = new Proxy(items, {
      get: touching(get),
      has: touching(has),
      set: touching(set),
      deleteProperty: touching(deleteProperty),
    }))
    return () => {
      if (holder[key] === standIn) holder[key] = items
    }
  }

  #openTable([holder, key]: Slot<unknown>, place: number): void {
    const set = (value: unknown): void => {
      this.#due.delete(place)
      Object.defineProperty(holder, key, { value, writable: true })
    }
    const get = (): unknown => {
      this.#load(place)
      return holder[key]
    }
    this.#due.set(place, set)
    Object.defineProperty(holder, key, { get, set })
  }

  #load(place: number): void {
    this.#due.get(place)?.(this.#read(place) as never)
    this.#due.delete(place)
  }

  #read(place: number): unknown {
    try {
      return deserialize(this.#pages.get(place)!)
    } catch (cause) {
      throw new DamagedModel(`Page ${place} of a stored model cannot be read.`, { cause })
    }
  }
}
