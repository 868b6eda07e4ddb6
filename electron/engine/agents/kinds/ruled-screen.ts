import { stripVTControlCharacters } from 'node:util'
import type { Screen } from './kind.ts'

/** Reads agents that draw their editor between two rules, after a cursor, and a dialog in its place. */

/** What the conversation quotes is indented, so only the editor's own rules begin a line. */
const RULE = /^─{4,}(?:.*─)?$/
const FOOTER_LINES = 8
const CHOICE = /^ *[›❯>] \d+\. /
const KEY_HINT =
  /\benter (?:to )?(?:confirm|continue|select|submit)|\besc (?:to )?(?:cancel|back|exit|decline|confirm)/i
// oxlint-disable-next-line no-control-regex
const STYLE = /\x1b\[([\d;:]*)m/

export interface Ruled {
  editor: Screen['editor']
  /** The lines over and under the editor. Without an editor, all are over it. */
  above: string
  footer: string
}

export function linesOf(screen: string): string[] {
  return stripVTControlCharacters(screen)
    .trimEnd()
    .split('\n')
    .map((line) => line.trimEnd())
}

/** A placeholder or a suggestion is faint, but for a first letter under the cursor. Its words can be anything. */
function withoutHint(styledLine: string): string {
  let [text, isFaint, isInverse, underCursor] = ['', false, false, '']
  for (const [index, part] of styledLine.split(STYLE).entries()) {
    if (index % 2 === 0) {
      if (isInverse && !isFaint) underCursor += part
      else if (part !== '') [text, underCursor] = [isFaint ? text : text + underCursor + part, '']
      continue
    }
    // The numbers of a colour are no styles.
    for (const code of part
      .replace(/\b[345]8;(?:5;\d+|2;\d+;\d+;\d+)/g, '39')
      .split(';')
      .map(Number)) {
      isFaint = code === 2 || (isFaint && code !== 0 && code !== 22)
      isInverse = code === 7 || (isInverse && code !== 0 && code !== 27)
    }
  }
  return text + underCursor
}

function showsDialog(lines: string[]): boolean {
  return lines.some((line) => CHOICE.test(line)) || KEY_HINT.test(lines.slice(-3).join(' ').replace(/ +/g, ' '))
}

/** `placeholder` is for a terminal that shows no styles. */
export function readRuled(screen: string, cursor: string, placeholder: RegExp): Ruled {
  const lines = linesOf(screen)
  const bottom = lines.findLastIndex((line) => RULE.test(line))
  const top = lines.findLastIndex((line, index) => index < bottom && RULE.test(line))
  const footer = lines.slice(bottom + 1)
  const first = lines[top + 1] ?? ''
  // `!` takes the cursor's place where the text would go to a shell.
  const hasEditor = top >= 0 && (first.startsWith(cursor) || first.startsWith('!')) && footer.length <= FOOTER_LINES
  if (!hasEditor || showsDialog(footer))
    return { editor: showsDialog(lines) ? 'dialog' : 'unrecognised', above: lines.join('\n'), footer: '' }
  const typed = withoutHint(screen.split('\n')[top + 1]!).trim()
  const isEmpty = bottom === top + 2 && (typed === cursor || placeholder.test(typed))
  return { editor: isEmpty ? 'empty' : 'draft', above: lines.slice(0, top).join('\n'), footer: footer.join('\n') }
}
