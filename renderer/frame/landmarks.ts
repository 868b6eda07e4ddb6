/** The places where work is done: lists, message boxes, and the inspector's text. */
const LANDMARKS =
  '[role=tree], [role=grid], [role=treegrid], textarea:not([tabindex="-1"]), aside > .scroll[tabindex="0"]'

/** Moves the keyboard to the next of them, so that a screen is crossed in a few presses. */
export function focusLandmark(step: 1 | -1): void {
  const from = document.activeElement ?? document.body
  const side = step === 1 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING
  const all = [...document.querySelectorAll<HTMLElement>(LANDMARKS)]
  if (step === -1) all.reverse()
  const next = all.find((element) => !element.contains(from) && from.compareDocumentPosition(element) & side) ?? all[0]
  next?.focus()
}
