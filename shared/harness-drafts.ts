/** How a message leaves its draft and comes back. The engine and the window each do this to their own copy. */

/** What the user has typed since they sent a text. */
export function withoutSent(draft: string, sent: string): string {
  return draft.startsWith(sent) ? draft.slice(sent.length).replace(/^\s*\n/, '') : draft
}

/** A refused text goes ahead of what was typed meanwhile. */
export function withRefused(draft: string, refused: string): string {
  return draft === '' ? refused : `${refused}\n\n${draft}`
}
