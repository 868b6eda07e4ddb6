import { crc32 } from 'node:zlib'
import type { SessionEntry } from '#shared/library.ts'
import { SEVERITY } from '#shared/outcomes.ts'
import type { Row } from '#shared/rows.ts'

/**
 * One session can be in the library many times: in DSH's home, in a backup, in imports. The copies are usually alike
 * or older, but one may have been taken up elsewhere, or have lost its middle. So they are compared row by row, and
 * whatever happened counts once, in the fullest copy that has it.
 */

/** The same for all copies of a session. A fixed id that is used again starts at another time. */
export function identityOf({ id, startedAt, key }: SessionEntry): string {
  return id === undefined ? key : `${id} ${startedAt}`
}

/** Zero for copies that are as full as each other. */
export function fullestFirst(a: SessionEntry, b: SessionEntry): number {
  return (
    b.turns + b.toolCalls - (a.turns + a.toolCalls) ||
    b.tokens - a.tokens ||
    (b.lastAt ?? 0) - (a.lastAt ?? 0) ||
    Number(a.damaged) - Number(b.damaged)
  )
}

/** A number for each row, by which it is known in another copy. Its lowest bit is set if the row's ending is known. */
export type Fingerprints = Uint32Array

const NEVER_COUNTED = 0

/** Of the time and the words, since a conversion to a newer format changes `seq` and adds rows. */
function fingerprintOf(row: Row): number {
  const digest = (text: string, isKnown: boolean): number =>
    (crc32(text, (row.time ?? row.seq) >>> 0) << 2) | 2 | Number(isKnown)
  if (row.kind === 'prompt' || row.kind === 'answer' || row.kind === 'report') return digest(row.preview, true)
  if (row.kind === 'error') return digest(row.kind, true)
  if (row.kind === 'call') return digest(row.tool + row.subject, SEVERITY[row.outcome] !== 'unsure')
  return NEVER_COUNTED
}

export function fingerprintsOf(rows: Row[]): Fingerprints {
  return new Uint32Array(rows.map(fingerprintOf))
}

/** The rows that count in one copy. */
export type Share = 'all' | 'none' | Set<number>

export function isIn(share: Share, rowId: number): boolean {
  return share === 'all' || (share !== 'none' && share.has(rowId))
}

function bytesOf({ buffer, byteOffset, byteLength }: Fingerprints): Buffer {
  return Buffer.from(buffer, byteOffset, byteLength)
}

/** Shares the rows out among copies, which come fullest first. A call goes to the first that knows how it ended. */
export function shareOut(copies: Fingerprints[]): Share[] {
  const fullest = bytesOf(copies[0]!)
  if (copies.every((copy) => bytesOf(copy).equals(fullest.subarray(0, copy.byteLength))))
    return copies.map((_, index) => (index === 0 ? 'all' : 'none'))

  const owners = new Map<number, number>()
  for (const isKnown of [1, 0]) {
    for (const [index, copy] of copies.entries()) {
      for (const print of copy) if ((print & 1) === isKnown && !owners.has(print >>> 1)) owners.set(print >>> 1, index)
    }
  }
  return copies.map((copy, index) => {
    const owned = new Set<number>()
    let isWhole = true
    for (const [rowId, print] of copy.entries()) {
      if (print === NEVER_COUNTED) continue
      if (owners.get(print >>> 1) === index) owned.add(rowId)
      else isWhole = false
    }
    if (index === 0 && isWhole) return 'all'
    return owned.size > 0 ? owned : 'none'
  })
}
