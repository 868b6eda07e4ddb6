/** A file's patch as numbered lines. */

export interface Line {
  sign: ' ' | '+' | '-'
  text: string
  old?: number
  new?: number
  /** It ends its file without a line break. */
  isUnended?: boolean
}

/** Unchanged lines that the patch leaves out, by the numbers of the first. After the last hunk, their count is unknown. */
export interface Gap {
  sign: 'gap'
  old: number
  new: number
  count?: number
  /** The version of the file that has them, if that was kept. */
  blob: string | undefined
  /** The function or section that the next hunk is in. */
  heading: string
}

export type Entry = Line | Gap

const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@ ?(.*)/s
const CONTEXT_LINES = 3

function parseEdit(edit: string): Entry[] {
  const entries: Entry[] = []
  const blob = /^index \w+\.\.(\w+)/m.exec(edit)?.[1]
  let [old, next] = [1, 1]
  for (const row of edit.slice(Math.max(0, edit.indexOf('\n@@')) || edit.length).split('\n')) {
    const [sign, text] = [row[0], row.slice(1)]
    const hunk = sign === '@' && HUNK.exec(row)
    if (hunk) {
      // A side without lines names the line before.
      const [oldStart, start] = [1, 3].map((at) => Number(hunk[at]) + Number(hunk[at + 1] === '0')) as [number, number]
      if (start > next) entries.push({ sign: 'gap', old, new: next, count: start - next, blob, heading: hunk[5]! })
      ;[old, next] = [oldStart, start]
    } else if (sign === '\\') (entries.at(-1) as Line).isUnended = true
    else if (sign === ' ') entries.push({ sign, text, old: old++, new: next++ })
    else if (sign === '-') entries.push({ sign, text, old: old++ })
    else if (sign === '+') entries.push({ sign, text, new: next++ })
  }
  const tail = entries.slice(-CONTEXT_LINES)
  const mayGoOn = tail.length === CONTEXT_LINES && tail.every((entry) => entry.sign === ' ' && !entry.isUnended)
  return mayGoOn && blob ? [...entries, { sign: 'gap', old, new: next, blob, heading: '' }] : entries
}

/** A file that somebody else changed between two rounds has one edit after another. */
export function parsePatch(patch: string): Entry[] {
  return patch.split(/(?<=\n)(?=diff --git )/).flatMap(parseEdit)
}

export function gapName({ blob, new: first }: Gap): string {
  return `${blob} ${first}`
}

/** The lines of a gap, from the whole text of the file. */
export function linesIn(gap: Gap, text: string): Line[] {
  const all = text.replace(/\n$/, '').split('\n')
  return all
    .slice(gap.new - 1, gap.count === undefined ? undefined : gap.new - 1 + gap.count)
    .map((line, at) => ({ sign: ' ', text: line, old: gap.old + at, new: gap.new + at }))
}
