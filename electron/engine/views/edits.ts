import type { FileEdit } from '#shared/explain.ts'
import { comparablePath } from '#shared/paths.ts'
import type { CallRow } from '#shared/rows.ts'
import type { Log } from '../log/log.ts'
import { detached } from '../log/model/session.ts'
import { Pacer } from '../log/pacer.ts'
import { fullPath, pathsOf } from '../log/paths.ts'
import { changesOf, countChanges, hasEdited, joinChanges, type Change } from './changes.ts'

/** One call's change to one file, without its lines. */
export interface Edit extends Pick<FileEdit, 'rowId' | 'turn' | 'time' | 'tool' | 'kind'> {
  /** In full, where the log says which folder the call ran in. */
  path: string
  /** Which of the call's files it is. */
  index: number
  added: number
  removed: number
}

export function shortPath(folder: string | undefined, path: string): string {
  const start = folder && pathsOf(folder).join(folder, pathsOf(folder).sep)
  const isInside = start && comparablePath(`${path.slice(0, start.length)}.`) === comparablePath(`${start}.`)
  return isInside ? path.slice(start.length) : path
}

/** What a call changed, file by file. */
export function fileChanges(log: Log, row: CallRow): (Change & Pick<Edit, 'kind'>)[] {
  return Array.from(
    Map.groupBy(changesOf(log, row), ({ path }) => path),
    ([path, hunks]) => ({
      ...joinChanges(path, hunks),
      kind: hunks.at(-1)!.kind,
    }),
  )
}

/** A finished call never changes, so a log that grows costs only its new ones. */
const known = new WeakMap<CallRow, Edit[]>()

/** The changes that a session itself made with an editing tool, in order. */
export async function editsOf(log: Log): Promise<Edit[]> {
  const { rows, lineage, header } = log.session
  const pacer = new Pacer()
  const edits: Edit[] = []
  let folder = header?.cwd
  for (const row of rows) {
    if (row.kind === 'note' && row.topic === 'directory') {
      folder = log.bodies(row.position).find((body) => body.kind === 'setting')?.value
    }
    if (row.kind !== 'call' || row.id < lineage.ownFrom || !hasEdited(row)) continue
    const { id: rowId, turn, time, tool } = row
    const made =
      known.get(row) ??
      fileChanges(log, row).map((change, index): Edit => {
        const path = detached(fullPath(folder, change.path))
        return { rowId, turn, time, tool, index, path, kind: change.kind, ...countChanges([change]) }
      })
    known.set(row, made)
    for (const edit of made) edits.push(edit)
    if (pacer.isDue) await pacer.pause()
  }
  return edits
}
