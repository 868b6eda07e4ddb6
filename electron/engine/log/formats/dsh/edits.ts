import { win32 } from 'node:path'
import { fields, items, string } from '../../../json.ts'
import { textOf, type Asked, type Edit, type Result } from '../../events/event.ts'
import { editsBy, readPatch } from '../patch.ts'

export function editsOf({ tool, args = {} }: Asked, result: Result | undefined): Edit[] {
  if (typeof args.input === 'string') return patchEdits(args.input, result)
  const path = string(args.file_path ?? args.path) ?? ''
  const reported = items(result?.meta.diffs).map(fields)
  const isWhole = tool === 'write' && reported.length === 0
  const isNew = args.command === 'create' || (isWhole && /^Created file$/m.test(textOf(result?.blocks ?? [])))
  const kind = isNew ? 'created' : isWhole ? 'written' : 'edited'
  if (reported.length > 0) {
    return reported.map((diff) => ({
      path: string(diff.path) ?? path,
      kind,
      before: hunkText(diff.oldText),
      after: hunkText(diff.newText),
    }))
  }
  // A model may fill in the arguments of the editor's other commands too.
  if (args.command === 'create') return [{ path, kind, after: string(args.file_text) }]
  if (args.command === 'insert') return [{ path, kind, after: string(args.new_str) }]
  const before = string(args.old_string ?? args.old_str)
  const after = string(args.new_string ?? args.new_str ?? args.content)
  return before === undefined && after === undefined ? [] : [{ path, kind, before, after }]
}

/** The tool's account leaves out new files and does not tell a move, so the patch is read. It adds a deleted file's lines. */
function patchEdits(patch: string, result: Result | undefined): Edit[] {
  const completed =
    result?.fault === 'partial' ? (/^Patch stopped after (\d+)/.exec(textOf(result.blocks))?.[1] ?? 0) : Infinity
  const emptied = items(result?.meta.diffs)
    .map(fields)
    .filter(({ newText }) => newText === '')
  const byName = Map.groupBy(emptied, ({ path }) => win32.basename(string(path) ?? ''))
  return readPatch(patch)
    .take(Number(completed))
    .flatMap((operation): Edit[] => {
      const { kind, path } = operation
      if (kind !== 'Delete') return editsBy(operation)
      return [{ path, kind: 'deleted', before: string(byName.get(win32.basename(path))?.shift()?.oldText) }]
    })
    .toArray()
}

/** DSH puts line feeds between a hunk's lines, so one at the end stands before an empty line. */
function hunkText(reported: unknown): string | undefined {
  const text = string(reported)
  return text && `${text}\n`
}
