/** How texts are named and spelled in the full-text index. */

/** A text's id is its session's, then its row's, then its part. This leaves room for every row of the largest log. */
const TEXTS_PER_SESSION = 2 ** 25
const TITLE_SLOT = TEXTS_PER_SESSION - 1

export const PARTS = { own: 0, output: 1 } as const

export function textId(session: number, rowId: number, part: keyof typeof PARTS): number {
  return session * TEXTS_PER_SESSION + rowId * 2 + PARTS[part]
}

export function titleId(session: number): number {
  return session * TEXTS_PER_SESSION + TITLE_SLOT
}

export function placeOf(id: number): { session: number; rowId: number | undefined } {
  const slot = id % TEXTS_PER_SESSION
  return { session: Math.floor(id / TEXTS_PER_SESSION), rowId: slot === TITLE_SLOT ? undefined : slot >> 1 }
}

const UNSPACED_SCRIPT = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}]/gu

/** Chinese has no spaces between words, so each character is a word, and a query is a phrase of them. */
export function spaced(text: string): string {
  return text.replace(UNSPACED_SCRIPT, ' $& ')
}
