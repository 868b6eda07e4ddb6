const MiB = 1024 * 1024

/** Input past one of these bounds is refused with `SESSION_LIMIT` and the bound's name. A line's two cost only that line. */
export const LIMITS = {
  lineBytes: 32 * MiB,
  /** JSON values in one line. Parsing costs memory by the value, not by the byte. */
  lineValues: 2_000_000,
  /** Events and lines alike: a packed row counts as all its events, a blank or broken line as one. */
  events: 5_000_000,
  /** Rows of the ledger. Each stays in memory, and a few bytes of a file can stand for thousands. */
  rows: 1_500_000,
  decodedBytes: 2048 * MiB,
  /** A log that is one JSON document, as opencode's export is, is parsed whole. */
  documentBytes: 256 * MiB,
  /** Frames that fail to decode. Each one starts a search for the next sound frame. */
  damagedFrames: 1000,
  zipEntries: 10_000,
} as const

export type Bound = keyof typeof LIMITS
