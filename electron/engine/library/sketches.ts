/**
 * What narrows a search. A text's sketch is a Bloom filter of every two and three bytes in a row of it, so it rules the text out
 * for most strings that it lacks, in any script and at any place in a word. It is under half the text's size, and is made and
 * appended in one pass, where FTS5's trigrams are larger than the text and cannot narrow a search for two characters.
 *
 * A page of sketches is 32-bit words: a bit for each byte that is in any of its texts, and then for each text its
 * number in the session, the length of its sketch, and the sketch.
 */
import { folded } from '#shared/search.ts'
import type { Statements } from './index-file.ts'
import { firstId, titleId } from './text-ids.ts'

const BITS_PER_BYTE = 3
const MASK_WORDS = 256 / 32
/** A page is written again whenever a text joins it. */
const PAGE_WORDS = 1536

function hashOf(bytes: number): number {
  return Math.imul(bytes, 0x9e3779b1) >>> 0
}

function bitOf(hash: number, words: number): number {
  return (hash * words * 2 ** -27) | 0
}

/** Calls `take` with the hash of each run of two and of three bytes, and marks each byte in `mask`. */
function scan(bytes: Uint8Array, mask: Int32Array, take: (hash: number) => void): void {
  for (let at = 0, run = 0; at < bytes.length; at++) {
    const byte = bytes[at]!
    mask[byte >> 5]! |= 1 << byte
    run = ((run << 8) | byte) & 0xffffff
    if (at > 0) take(hashOf((run & 0xffff) | 0x1000000))
    if (at > 1) take(hashOf(run))
  }
}

function wordsOf({ buffer, byteOffset, length }: Uint8Array): Int32Array {
  return new Int32Array(buffer, byteOffset, length >> 2)
}

/** Adds to one session's sketches. A text that is sketched twice is still found once. */
export class SketchWriter {
  readonly #index: Statements
  readonly #first: number
  #id: number
  #page = new Int32Array(2 * PAGE_WORDS)
  #used = MASK_WORDS

  constructor(index: Statements, session: number) {
    this.#index = index
    this.#first = firstId(session)
    const sql = 'SELECT id, page FROM sketches WHERE id BETWEEN ? AND ? ORDER BY id DESC LIMIT 1'
    const last = index.get<{ id: number; page: Uint8Array }>(sql, this.#first, titleId(session))
    const words = last && wordsOf(last.page)
    const hasRoom = words !== undefined && words.length < PAGE_WORDS
    this.#id = last ? last.id + Number(!hasRoom) : this.#first
    if (!hasRoom) return
    this.#page.set(words)
    this.#used = words.length
  }

  add(id: number, text: string): void {
    const bytes = Buffer.from(folded(text))
    const words = Math.ceil(((bytes.length + 1) * BITS_PER_BYTE) / 32)
    const start = this.#used + 2
    if (start + words > this.#page.length) this.#page = new Int32Array(this.#page.buffer.transfer(4 * (start + words)))
    const page = this.#page
    page[start - 2] = id - this.#first
    page[start - 1] = words
    scan(bytes, page, (hash) => {
      const bit = bitOf(hash, words)
      page[start + (bit >> 5)]! |= 1 << bit
    })
    this.#used = start + words
    if (this.#used < PAGE_WORDS) return
    this.write()
    page.fill(0, 0, this.#used)
    this.#used = MASK_WORDS
    this.#id++
  }

  write(): void {
    if (this.#used === MASK_WORDS) return
    this.#index.run('INSERT OR REPLACE INTO sketches VALUES (?, ?)', this.#id, this.#page.subarray(0, this.#used))
  }
}

/** Gives a session's texts that may hold all the terms, by their ids and in order. */
export function sieve(index: Statements, terms: string[]): (session: number) => number[] {
  const mask = new Int32Array(MASK_WORDS)
  const distinct = new Set<number>()
  for (const word of terms.flatMap((term) => folded(term).split(/\s+/)))
    scan(Buffer.from(word), mask, (hash) => distinct.add(hash))
  const hashes = Uint32Array.from(distinct)

  function mayHold(page: Int32Array, start: number, words: number): boolean {
    for (let at = 0; at < hashes.length; at++) {
      const bit = bitOf(hashes[at]!, words)
      if ((page[start + (bit >> 5)]! & (1 << bit)) === 0) return false
    }
    return true
  }

  return (session) => {
    const first = firstId(session)
    const ids: number[] = []
    const sql = 'SELECT page FROM sketches WHERE id BETWEEN ? AND ?'
    for (const stored of index.all<{ page: Uint8Array }>(sql, first, titleId(session))) {
      const page = wordsOf(stored.page)
      if (mask.some((bits, at) => (page[at]! & bits) !== bits)) continue
      for (let start = MASK_WORDS + 2; start < page.length; start += (page[start - 1]! >>> 0) + 2)
        if (mayHold(page, start, page[start - 1]!)) ids.push(first + page[start - 2]!)
    }
    return ids.length < 2 ? ids : [...new Set(ids)].toSorted((a, b) => a - b)
  }
}
