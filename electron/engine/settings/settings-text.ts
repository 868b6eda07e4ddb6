import { diffChars } from 'diff'
import { applyEdits, getNodeValue, modify, parseTree, type Node, type ParseError } from 'jsonc-parser'
import { SECTIONS, SETTING_NAMES, type SettingName } from '#shared/settings.ts'

/** The text of `settings.json` as a person may have left it: what it says, on which line, and how to change one thing. */

export interface Entry {
  name: SettingName | 'formatVersion'
  /** How it is written. Anything but `[name]` is a slip. */
  path: string[]
  value: unknown
  line: number
}

export interface Parsed {
  entries: Entry[]
  /** The first line that leaves its meaning in doubt. The entries are then a guess. */
  brokenLine: number | undefined
  /** The first line with a comment or a trailing comma, which leave no doubt. */
  laxLine: number | undefined
}

const KEYS = [...SETTING_NAMES, 'formatVersion'] as const

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split(/\r\n?|\n/).length
}

/** The setting that a key is, or is a slip of the pen for. Any other key may be a later version's. */
function meantBy(key: string): Entry['name'] | undefined {
  const letters = key.toLowerCase().replace(/[^a-z]/g, '')
  return (
    KEYS.find((name) => name.toLowerCase() === letters) ??
    KEYS.find((name) => diffChars(name.toLowerCase(), letters, { maxEditLength: name.length > 7 ? 2 : 1 }))
  )
}

function entriesIn(text: string, object: Node, above: string[]): Entry[] {
  return (object.children ?? []).flatMap(({ offset, children: [key, value] = [] }) => {
    const path = [...above, String(key?.value)]
    // The manual lists the settings by section, and people copy that.
    if (value?.type === 'object' && above.length === 0 && Object.hasOwn(SECTIONS, path[0]!))
      return entriesIn(text, value, path)
    const name = meantBy(path.at(-1)!)
    return name ? { name, path, value: value && (getNodeValue(value) as unknown), line: lineAt(text, offset) } : []
  })
}

export function parseSettings(text: string): Parsed {
  const [errors, strictErrors]: [ParseError[], ParseError[]] = [[], []]
  const root = parseTree(text, errors, { allowTrailingComma: true })
  parseTree(text, strictErrors, { disallowComments: true })
  const isObject = root?.type === 'object'
  const lax = strictErrors[0]?.offset
  // A trailing comma is noticed only at the bracket that follows it.
  const laxOffset = lax !== undefined && /[\]}]/.test(text.charAt(lax)) ? text.lastIndexOf(',', lax) : lax
  return {
    entries: isObject ? entriesIn(text, root, []) : [],
    brokenLine: errors[0] || !isObject ? lineAt(text, errors[0]?.offset ?? root?.offset ?? 0) : undefined,
    laxLine: laxOffset === undefined ? undefined : lineAt(text, laxOffset),
  }
}

/** Gives a setting one value in place of all that it had. Comments, and other settings' faults, stay as they are. */
export function withSetting(text: string, name: Entry['name'], value: unknown): string {
  const options = { formattingOptions: { insertSpaces: true, tabSize: 2 } }
  const put = (before: string, path: string[], next: unknown): string =>
    applyEdits(before, modify(before, path, next, options))
  const written = parseSettings(text).entries.filter((entry) => entry.name === name)
  const kept = written.findLast(({ path }) => path.join() === name)
  const cleared = written.filter((entry) => entry !== kept).reduce((now, { path }) => put(now, path, undefined), text)
  return put(cleared, [name], value)
}
