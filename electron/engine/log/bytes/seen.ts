import { crc32 } from 'node:zlib'
import { GLANCE_BYTES as BLOCK_BYTES, type ByteFile } from './byte-file.ts'

/**
 * What a file held when it was read, to tell later whether it has only been appended to. An edit can be anywhere, so
 * all of it must be compared again after each write. That is done in steps, none of which is long enough to be felt.
 */
export interface Seen {
  inode: number
  /** Unlike the time of modification, no program can set this back. */
  changedMs: number
  size: number
  /** A checksum for each block of the first `summedBytes`. */
  sums: number[]
  summedBytes: number
  /** How many blocks have not been compared since the last write, and which is next. */
  unchecked: number
  nextBlock: number
  /** The file is known to have changed in another way than by growing. */
  isEdited: boolean
}

const BLOCKS_PER_STEP = 16

export function newSeen({ stats }: ByteFile): Seen {
  const { ino: inode, ctimeMs: changedMs, size } = stats
  return { inode, changedMs, size, sums: [], summedBytes: 0, unchecked: 0, nextBlock: 0, isEdited: false }
}

/**
 * Takes in some more of the file, and returns whether that was the last. It has to stay ahead of the reader: a block
 * that was edited after its reading and before its summing would pass for what was read.
 */
export function sumOn(seen: Seen, file: ByteFile): boolean {
  for (let step = 0; step < BLOCKS_PER_STEP; step++) {
    const block = Math.floor(seen.summedBytes / BLOCK_BYTES)
    const bytes = file.glance(seen.summedBytes, (block + 1) * BLOCK_BYTES - seen.summedBytes)
    if (bytes.length === 0) return true
    // A new block joins the round, and must not push an older one out of it.
    if (block === seen.sums.length && seen.unchecked > 0) seen.unchecked++
    seen.sums[block] = crc32(bytes, seen.sums[block])
    seen.summedBytes += bytes.length
  }
  return false
}

/** Takes in the file's present state. After a write, every block is in doubt. */
export function noteWrite(seen: Seen, file: ByteFile): void {
  const { ino, ctimeMs, size } = file.stats
  if (ino === seen.inode && ctimeMs === seen.changedMs && size === seen.size) return
  // Whatever moves the bytes shows in the last block, and must be known before the reader goes on from there.
  seen.isEdited ||= ino !== seen.inode || size < seen.size || !isSame(seen, file, seen.sums.length - 1)
  Object.assign(seen, { changedMs: ctimeMs, size, unchecked: seen.sums.length })
}

/** Compares some more of the blocks that are in doubt, going round so that steady writes starve none. */
export function checkOn(seen: Seen, file: ByteFile): void {
  for (let step = 0; step < BLOCKS_PER_STEP && isInDoubt(seen); step++, seen.unchecked--) {
    seen.isEdited = !isSame(seen, file, seen.nextBlock)
    seen.nextBlock = (seen.nextBlock + 1) % seen.sums.length
  }
}

export function isInDoubt({ unchecked, isEdited }: Seen): boolean {
  return unchecked > 0 && !isEdited
}

function isSame({ sums, summedBytes }: Seen, file: ByteFile, block: number): boolean {
  const start = block * BLOCK_BYTES
  return block < 0 || crc32(file.glance(start, Math.min(BLOCK_BYTES, summedBytes - start))) === sums[block]
}
