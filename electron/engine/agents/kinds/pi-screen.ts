import type { Screen } from './kind.ts'

/**
 * pi draws its editor between two rules, above a footer. A picker or a dialog takes the editor's place, rules and all.
 * Words wrap and are cut as the pane narrows, so it is this shape that is read.
 */

const PLAIN_RULE = /^─{4,}$/
/** The upper rule also tells of work, and either rule of a draft's hidden lines. */
const RULE = /^─{2,}(?:─| ?[\u2800-\u28ff↑↓].*)$/
const SPINNER = /[\u2800-\u28ff]/
/** A list's cursor, a search field, or a hint at keys. */
const CHOICE = /^ *(?:→ |> *$|↑↓)/
/** The box for finding text floats above the transcript, and takes the keys while the editor still shows. */
const FIND_BOX = /└[─ ]*↑[^┘\n]*┘|┌─{2,6}┐ *\n *│ F[ind ]*│/
const QUEUED = /^ (?:Steering:|Follow-up:|(?:St|Fo)\S*\.\.\.)/
/** The footer has two lines, and extensions add a few. */
const FOOTER_LINES = 10

function queuedIn(above: string[]): string[] {
  const hint = above.findLastIndex((line) => line.startsWith(' ↳ '))
  const queue = above.slice(above.slice(0, Math.max(hint, 0)).findLastIndex((line) => !QUEUED.test(line)) + 1, hint)
  return hint < 0 ? [] : queue.map((line) => line.replace(QUEUED, '').trim())
}

export function readPiScreen(text: string): Screen {
  const lines = text
    .trimEnd()
    .split('\n')
    .map((line) => line.trimEnd())
  const bottom = lines.findLastIndex((line) => RULE.test(line))
  const top = lines.findLastIndex((line, index) => index < bottom && RULE.test(line))
  const [upper = '', lower = ''] = [lines[top], lines[bottom]]
  const inside = lines.slice(top + 1, Math.max(bottom, 0))
  const footer = lines.slice(bottom + 1)
  const isWorking = SPINNER.test(upper)
  const seen = (editor: Screen['editor']): Screen => ({
    editor,
    isWorking,
    isLoading: editor === 'unrecognised',
    queued: queuedIn(lines.slice(0, Math.max(top, 0))),
  })

  if (FIND_BOX.test(text)) return seen('dialog')
  const isFramed = top >= 0 && Boolean(footer[0]) && footer.length <= FOOTER_LINES
  // A rule that was typed into the editor is a column shorter than the editor's own.
  const isWhole = PLAIN_RULE.test(lower) && (isWorking || upper === lower)
  if (isFramed && isWhole && inside.length === 1 && inside[0] === '') return seen('empty')
  // Only the editor's rule tells of work, so what is under it is text, however much it looks like a list.
  if (isFramed && isWorking) return seen('draft')
  // In a small pane, a dialog loses its rules.
  if ((isFramed ? inside : lines).some((line) => CHOICE.test(line))) return seen('dialog')
  return seen(isFramed ? 'draft' : 'unrecognised')
}
