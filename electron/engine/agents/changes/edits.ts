import { isDeepStrictEqual } from 'node:util'
import { dirtyTest } from '../git/patch.ts'
import type { RawPath } from '../machine.ts'
import type { Round, Task } from '../task.ts'
import { editsIn, type Edit } from './listing.ts'
import { readSnapshot, wasIgnored, type Snapshot } from './snapshot.ts'
import { isSame, paced, shownPath, type Store } from './store.ts'

export interface RoundEdit extends Edit {
  /** From 1. */
  round: number
  /** In a round without a start: some of it may be what the user had left uncommitted. */
  dirtyAtStart?: boolean
  /** The file was there, but its contents were not kept. The size is unknown for one that was ignored. */
  notKept?: { before?: { size?: number }; after?: { size?: number } }
}

export interface ReadRound {
  number: number
  start: Snapshot | undefined
  end: Snapshot
  edits: Map<RawPath, RoundEdit>
}

export async function editsBetween(store: Store, start: Snapshot, end: Snapshot): Promise<Edit[]> {
  return editsIn(await store.raw(['diff-tree', '-r', '-z', '--no-renames', `${start.id}:files`, `${end.id}:files`]))
}

/** For a round without a snapshot of its start. Its end was compared with the commit that the task began from. */
async function editsSinceCommit(store: Store, end: Snapshot, only: Set<string> | undefined): Promise<Edit[]> {
  const [files, versions] = await Promise.all([store.filesOf(`${end.id}:files`), store.filesOf(`${end.id}:versions`)])
  return Array.from(end.uncommitted, ([path, { committed }]) => ({
    path,
    before: committed && versions.has(committed.id) ? committed : undefined,
    after: files.get(path),
  })).filter(({ path, before, after }) => !isSame(before, after) && (only?.has(shownPath(path)) ?? true))
}

export async function readRound(store: Store, round: Round, number: number, { baseline }: Task): Promise<ReadRound> {
  const end = await readSnapshot(store, round.end!)
  const start = round.start === undefined ? undefined : await readSnapshot(store, round.start)
  const found = start
    ? await editsBetween(store, start, end)
    : await editsSinceCommit(store, end, round.paths && new Set(round.paths))
  const edits = new Map<RawPath, RoundEdit>()
  const unseen = (path: RawPath): { size?: number } | undefined => (start && wasIgnored(start, path) ? {} : undefined)
  await paced(found, (edit) => {
    const before = edit.before ? undefined : unseen(edit.path)
    edits.set(edit.path, { ...edit, round: number, ...(before && { notKept: { before } }) })
  })
  for (const path of new Set([...(start?.notKept.keys() ?? []), ...end.notKept.keys()])) {
    const [before, after] = [start?.notKept.get(path), end.notKept.get(path)]
    const isChanged = start ? !isDeepStrictEqual(before, after) : end.uncommitted.has(path)
    const edit = { path, round: number, ...edits.get(path) }
    if (isChanged) edits.set(path, { ...edit, notKept: { before: before ?? (after?.wasIgnored && {}), after } })
  }
  const wasDirty = dirtyTest(baseline?.dirty ?? [])
  if (!start) await paced(edits.values(), (edit) => (edit.dirtyAtStart = wasDirty(shownPath(edit.path))))
  return { number, start, end, edits }
}

/** The edits of each file over some rounds. They are joined into one, but for where somebody else changed it between. */
export async function joinEdits(rounds: ReadRound[]): Promise<Map<RawPath, RoundEdit[]>> {
  const byPath = new Map<RawPath, RoundEdit[]>()
  for (const { edits } of rounds) {
    await paced(edits.values(), (edit) => {
      const chain = byPath.get(edit.path) ?? []
      const last = chain.at(-1)
      if (last && !last.notKept && !edit.notKept && isSame(last.after, edit.before)) {
        chain.pop()
        if (!isSame(last.before, edit.after)) chain.push({ ...last, after: edit.after })
      } else chain.push(edit)
      byPath.set(edit.path, chain)
    })
  }
  return byPath
}
