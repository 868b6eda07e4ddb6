/** A text's id is its session's, then its row's, then its part. This leaves room for every row of the largest log. */
const TEXTS_PER_SESSION = 2 ** 25
const TITLE_SLOT = TEXTS_PER_SESSION - 1

const PARTS = { own: 0, output: 1 } as const

export function firstId(session: number): number {
  return session * TEXTS_PER_SESSION
}

export function textId(session: number, rowId: number, part: keyof typeof PARTS): number {
  return firstId(session) + rowId * 2 + PARTS[part]
}

/** The last of a session's ids. */
export function titleId(session: number): number {
  return firstId(session) + TITLE_SLOT
}

/** A title has no row. */
export function rowOfText(id: number): number | undefined {
  const slot = id % TEXTS_PER_SESSION
  return slot === TITLE_SLOT ? undefined : slot >> 1
}
