import type { Overwritten } from '#shared/changes.ts'
import type { RawPath } from '../machine.ts'
import { editsBetween, type ReadRound, type RoundEdit } from './edits.ts'
import type { Edit } from './listing.ts'
import type { Snapshot } from './snapshot.ts'
import { isSame, paced, shownPath, type Store, type Version } from './store.ts'

/** How many of each line an edit adds. A line that it removes counts below zero. */
type LineCounts = Map<string, number>

/** What is needed to tell whether an edit of the agent's undid work of the user's. */
interface Suspect {
  edit: RoundEdit
  committed: Version | undefined
  /** What the user had done to the file: before the task, and between its rounds. */
  theirs: Edit[]
}

const BATCH_BYTES = 16 * 1024 * 1024

function countLines(edits: Pick<Edit, 'before' | 'after'>[], contents: Map<string, string>): LineCounts {
  const counts: LineCounts = new Map()
  const count = (version: Version | undefined, sign: number): void => {
    const text = version && contents.get(version.id)
    if (text === undefined) return
    // git may have the file with other line endings than the folder.
    for (const line of text.includes('\0') ? [text] : text.split(/\r?\n/))
      counts.set(line, (counts.get(line) ?? 0) + sign)
  }
  for (const { before, after } of edits) {
    count(before, -1)
    count(after, 1)
  }
  return counts
}

/** The agent removed a line that the user had added and not committed, or put back one that they had removed. */
function undoes({ edit, committed, theirs }: Suspect, contents: Map<string, string>): boolean {
  const users = countLines(theirs, contents)
  const uncommitted = countLines([{ before: committed, after: edit.before }], contents)
  const agents = countLines([edit], contents)
  const lines = [...users.keys()].filter((line) => users.get(line)! * (uncommitted.get(line) ?? 0) > 0)
  // Blank lines and lone brackets come and go with any edit.
  const telling = lines.filter((line) => /[\w\x80-\xff]/.test(line))
  // The user may only have moved lines, or made an empty file.
  if (lines.length === 0)
    return isSame(theirs.at(-1)!.after, edit.before) && (!edit.after || edit.after.id === committed?.id)
  return (telling.length > 0 ? telling : lines).some((line) => users.get(line)! * (agents.get(line) ?? 0) < 0)
}

function idsOf({ edit, committed, theirs }: Suspect): string[] {
  return [committed, ...[edit, ...theirs].flatMap(({ before, after }) => [before, after])].flatMap(
    (version) => version?.id ?? [],
  )
}

async function confirmed(store: Store, suspects: Suspect[]): Promise<Suspect[]> {
  const sizes = await store.sizesOf([...new Set(suspects.flatMap(idsOf))])
  const found: Suspect[] = []
  for (let next = 0; next < suspects.length;) {
    const batch: Suspect[] = []
    for (let bytes = 0; next < suspects.length && bytes < BATCH_BYTES; next++) {
      batch.push(suspects[next]!)
      for (const id of new Set(idsOf(suspects[next]!))) bytes += sizes.get(id) ?? 0
    }
    const contents = await store.contentsOf([...new Set(batch.flatMap(idsOf))])
    await paced(batch, (suspect) => undoes(suspect, contents) && found.push(suspect))
  }
  return found
}

async function uncommittedEdits(store: Store, { id, uncommitted }: Snapshot): Promise<Edit[]> {
  if (uncommitted.size === 0) return []
  const files = await store.filesOf(`${id}:files`)
  return Array.from(uncommitted, ([path, { committed }]) => ({ path, before: committed, after: files.get(path) }))
}

/** The staged versions that at the end are neither staged, committed nor in their files. */
async function lostFromIndex(
  store: Store,
  start: Snapshot,
  end: Snapshot,
): Promise<{ path: RawPath; canRestore: boolean }[]> {
  const staged = [...start.uncommitted].flatMap(([path, state]) => (state.staged ? { path, id: state.staged.id } : []))
  if (staged.length === 0) return []
  const [kept, files] = await Promise.all([store.filesOf(`${start.id}:versions`), store.filesOf(`${end.id}:files`)])
  return staged.flatMap(({ path, id }) => {
    const now = end.uncommitted.get(path)
    const isThere = [now?.staged, now?.committed, files.get(path)].some((version) => version?.id === id)
    return isThere ? [] : { path, canRestore: kept.has(id) }
  })
}

/** The user's uncommitted work that these rounds undid. The agent's own work of earlier rounds does not count. */
export async function overwrittenIn(store: Store, rounds: ReadRound[]): Promise<Overwritten[]> {
  const theirs = new Map<RawPath, Edit[]>()
  const found: Overwritten[] = []
  const named = new Set<string>()
  for (const [index, { number: round, start, end, edits }] of rounds.entries()) {
    if (!start) {
      for (const edit of edits.values()) if (edit.dirtyAtStart) theirs.set(edit.path, [edit])
      continue
    }
    const earlier = rounds[index - 1]?.end
    const byUser = earlier ? await editsBetween(store, earlier, start) : await uncommittedEdits(store, start)
    await paced(byUser, (edit) => {
      theirs.set(edit.path, [...(theirs.get(edit.path) ?? []), edit])
      named.delete(edit.path)
    })

    const movedTo = new Set([...edits.values()].flatMap(({ before, after }) => (before ? [] : (after?.id ?? []))))
    const suspects: Suspect[] = []
    await paced(edits.values(), (edit) => {
      const { path, before, after, notKept } = edit
      const state = start.uncommitted.get(path)
      if (!state || !theirs.has(path) || named.has(path)) return
      if (notKept?.before) found.push({ path: shownPath(path), round, canRestore: false })
      else if (notKept || before?.id !== after?.id) {
        const isMoved = before && !after && movedTo.has(before.id)
        if (!isMoved) suspects.push({ edit, committed: state.committed, theirs: theirs.get(path)! })
      }
    })
    for (const { edit } of await confirmed(store, suspects)) {
      named.add(edit.path)
      found.push({ path: shownPath(edit.path), round, canRestore: true })
    }

    const isUsers = (path: RawPath): boolean =>
      !earlier ||
      theirs.has(path) ||
      !isSame(start.uncommitted.get(path)?.staged, earlier.uncommitted.get(path)?.staged)
    for (const { path, canRestore } of await lostFromIndex(store, start, end))
      if (isUsers(path)) found.push({ path: shownPath(path), round, staged: true, canRestore })
  }
  return found.toSorted((a, b) => (a.path < b.path ? -1 : Number(a.path > b.path)))
}
