import { structuredPatch } from 'diff'
import type { DiffLine } from '#shared/session.ts'
import type { Result } from '../events/event.ts'
import { fields, items, string, type Json } from '../events/json.ts'

export interface Change {
  path: string
  lines: DiffLine[]
}

/** A diff costs time by the square of its size. Past this many edits, all old lines go and all new ones come. */
const MAX_EDITS = 1000

/** What a call did to files: the tool's own account if it gave one, or else what it was asked to do. */
export function changesOf(args: Json, result: Result | undefined): Change[] {
  const path = string(args.file_path ?? args.path) ?? ''
  const reported = items(result?.meta.diffs).map(fields)
  if (reported.length > 0) {
    return reported.map((diff) => change(string(diff.path) ?? path, string(diff.oldText), string(diff.newText)))
  }
  // pi's edit takes a list.
  const edits = items(args.edits).map(fields)
  if (edits.length > 0) return edits.map(({ oldText, newText }) => change(path, string(oldText), string(newText)))
  const before = string(args.old_string ?? args.old_str ?? args.oldText)
  const after = string(args.new_string ?? args.new_str ?? args.newText ?? args.content ?? args.file_text)
  return before === undefined && after === undefined ? [] : [change(path, before, after)]
}

function change(path: string, before = '', after = ''): Change {
  const [old, now] = [before, after].map((text) => (text === '' || text.endsWith('\n') ? text : `${text}\n`))
  const patch = old && now && structuredPatch('', '', old, now, '', '', { context: 3, maxEditLength: MAX_EDITS })
  if (!patch) return { path, lines: [...allLines('-', old!), ...allLines('+', now!)] }
  const lines = patch.hunks.flatMap((hunk, index): DiffLine[] => [
    ...(index > 0 ? [{ sign: 'gap', text: '' } as const] : []),
    ...hunk.lines.map((line) => ({ sign: line[0] as DiffLine['sign'], text: line.slice(1) })),
  ])
  return { path, lines }
}

function allLines(sign: '+' | '-', text: string): DiffLine[] {
  return text
    .split('\n')
    .slice(0, -1)
    .map((line) => ({ sign, text: line }))
}

export function countChanges(changes: Change[]): { added: number; removed: number } {
  const signs = changes.flatMap(({ lines }) => lines.map(({ sign }) => sign))
  return { added: signs.filter((sign) => sign === '+').length, removed: signs.filter((sign) => sign === '-').length }
}
