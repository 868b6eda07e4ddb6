import { constants } from 'node:fs'
import { delimiter } from 'node:path'
import { fail } from '#shared/errors.ts'
import { GitError } from '../git/git.ts'
import type { Entry, RawPath } from '../machine.ts'
import { listingOf, NO_FILES, plainListing, type Listing, type Uncommitted } from './listing.ts'
import { paced, rawPath, records, type Store, type Version } from './store.ts'

export const LIMITS = { fileBytes: 20 * 1024 ** 2, newBytes: 2 * 1024 ** 3, files: 500_000, unreadable: 50 }

/**
 * A folder at one moment, as a tree in the store: `files/` has its bytes, `versions/` the committed and staged versions
 * of what was uncommitted, and `notes.json` the rest.
 */
export interface Snapshot {
  id: string
  uncommitted: Map<RawPath, Uncommitted>
  /** Too large, unreadable, or ignored when the round began. Only a change of size or time shows. */
  notKept: Map<RawPath, { size: number; modifiedMs: number; wasIgnored?: true }>
  ignored: Set<RawPath>
  /** Written after the moment that the snapshot stands for. */
  changedLater: Set<RawPath>
  /** The permissions of files that others may not read, which git does not record. */
  private: Map<RawPath, number>
}

export interface SnapshotOptions {
  /** The task's last snapshot. */
  previous?: Snapshot
  /** An index of ours that knows the times of that snapshot's files, so that the unchanged are not read again. */
  index: string
  /** Our own folder, if the repository holds it. */
  except: string
  /** Patterns of untracked files to leave out, beside the repository's own. */
  excludes: string[]
  /** It ends the round that `previous` began. An agent that removes a rule must not get secrets or builds copied. */
  isEnd?: boolean
  /** Compare with this commit, not with `HEAD`. */
  commit?: string
  /** Enough for a look that compares with a commit. */
  onlyUncommitted?: boolean
  /** What may have changed since this time, by the machine's clock, stays as in `previous`. */
  asOfMs?: number
  /** What has been written since this time, by the machine's clock, is noted. */
  endedMs?: number
}

export function isKind({ mode }: Entry, ...kinds: number[]): boolean {
  return kinds.includes(mode & constants.S_IFMT)
}

export function foldersOf(path: RawPath): RawPath[] {
  const folders: RawPath[] = []
  for (let slash = path.indexOf('/'); slash >= 0; slash = path.indexOf('/', slash + 1))
    folders.push(path.slice(0, slash))
  return folders
}

export function wasIgnored({ ignored }: Snapshot, path: RawPath): boolean {
  return ignored.has(path) || foldersOf(path).some((folder) => ignored.has(`${folder}/`))
}

export async function readSnapshot(store: Store, id: string): Promise<Snapshot> {
  const notes = JSON.parse(await store.raw(['cat-file', 'blob', `${id}:notes.json`])) as Record<string, never[]>
  return {
    id,
    uncommitted: new Map(notes.uncommitted),
    notKept: new Map(notes.notKept),
    ignored: new Set(notes.ignored),
    changedLater: new Set(notes.changedLater),
    private: new Map(notes.private),
  }
}

/** Those of the paths that are files or links, and are not reached through a link. */
async function filesAmong({ machine, root }: Store, paths: RawPath[]): Promise<Map<RawPath, Entry>> {
  const folders = new Set<RawPath>()
  await paced(paths, (path) => foldersOf(path).forEach((folder) => folders.add(folder)))
  const entries = await machine.entries(root, [...paths, ...folders])
  const isFolder = (path: RawPath): boolean => entries.has(path) && isKind(entries.get(path)!, constants.S_IFDIR)
  const files = new Map<RawPath, Entry>()
  await paced(paths, (path) => {
    const entry = entries.get(path)
    if (entry && isKind(entry, constants.S_IFREG, constants.S_IFLNK) && foldersOf(path).every(isFolder))
      files.set(path, entry)
  })
  return files
}

/** git gives up at the first file that it cannot read, so the rest are found by halving. Returns those files. */
async function addFiles(store: Store, paths: RawPath[], unreadable: RawPath[] = []): Promise<RawPath[]> {
  if (paths.length === 0) return unreadable
  try {
    await store.inRoot(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], `${paths.join('\0')}\0`)
  } catch (error) {
    if (!(error instanceof GitError) || !error.message.includes('Unable to process path')) throw error
    if (paths.length === 1 && unreadable.push(paths[0]!) > LIMITS.unreadable) throw error
    if (paths.length === 1) return unreadable
    await addFiles(store, paths.slice(0, paths.length >> 1), unreadable)
    await addFiles(store, paths.slice(paths.length >> 1), unreadable)
  }
  return unreadable
}

/** Copies the versions that only the user's repository has, since its history may be rewritten. */
async function keepVersions(store: Store, { objectFolders }: Listing, wanted: Version[]): Promise<Version[]> {
  const ids = [...new Set(wanted.map(({ id }) => id))]
  const kept = await store.sizesOf(ids)
  const folders = objectFolders.map((folder) => JSON.stringify(folder))
  const theirs = { GIT_ALTERNATE_OBJECT_DIRECTORIES: folders.join(store.machine.isHere ? delimiter : ':') }
  const found = await store.sizesOf(
    ids.filter((id) => !kept.has(id)),
    theirs,
  )
  const copied = new Set([...found.keys()].filter((id) => found.get(id)! <= LIMITS.fileBytes))
  if (copied.size > 0) {
    const objects = await store.git.output(['rev-parse', '--path-format=absolute', '--git-path', 'objects'])
    const pack = store.machine.join(objects, 'pack', 'pack')
    await store.raw(['pack-objects', '--quiet', '--window=0', pack], `${[...copied].join('\n')}\n`, theirs)
  }
  return wanted.filter(({ id }) => kept.has(id) || copied.has(id))
}

/** Leaves its index in the store's scratch folder. A file that was once covered stays so, even if it is ignored later. */
export async function takeSnapshot(
  store: Store,
  options: SnapshotOptions,
): Promise<{ id: string; isUnchanged: boolean }> {
  const { machine, root } = store
  const { previous, index, except, excludes, isEnd, commit, onlyUncommitted, asOfMs, endedMs = Infinity } = options
  // An agent may have removed the repository, or the whole folder. What it held is then needed most.
  const hasRoot = (await machine.realFolder(root)) !== undefined
  const listing = hasRoot
    ? ((await listingOf(machine, root, excludes, commit)) ?? (await plainListing(store, excludes)))
    : NO_FILES
  // Whenever git writes an index, it looks again at the files that are too new for their times to be trusted.
  const git = (args: string[], input?: string): Promise<string> =>
    hasRoot ? store.inRoot(args, input) : store.raw(args, input)
  if (listing.files.length > LIMITS.files) fail('too-many-files', { max: LIMITS.files })
  if (previous) {
    if (await machine.stat(index)) await machine.copy(index, machine.join(store.scratch, 'index'))
    // The index is only a cache: this keeps the times of the entries that agree with the snapshot.
    await git(['read-tree', '--reset', '-i', `${previous.id}:files`])
  }
  const inIndex = async (...args: string[]): Promise<Set<RawPath>> =>
    new Set(previous ? records(await git([...args, '-z'])) : [])
  const [known, candidates] = await Promise.all([inIndex('ls-files'), inIndex('diff-files', '--name-only')])
  const holdsOurs = except.startsWith(machine.join(root, '/'))
  const ours = `${rawPath(except.slice(machine.join(root, '/').length)).replaceAll('\\', '/')}/`
  const isOurs = (path: RawPath): boolean => holdsOurs && path.startsWith(ours)
  const listed = onlyUncommitted ? listing.uncommitted.map(([path]) => path) : listing.files
  const watched = [...(previous?.notKept ?? [])].flatMap(([path, stamp]) => (stamp.wasIgnored ? [] : path))
  await paced([...listed, ...watched], (path) => {
    if (!known.has(path) && !isOurs(path)) candidates.add(path)
  })
  const entries = await filesAmong(store, [...candidates])
  const isUnchanged = ![...candidates].some((path) => known.has(path) || entries.has(path))

  const notKept: Snapshot['notKept'] = new Map()
  const uncommitted: Snapshot['uncommitted'] = new Map()
  const modes = new Map(previous?.private)
  // A file that was taken out of the index is listed twice.
  await paced(listing.uncommitted, ([path, state]) => {
    if (!isOurs(path)) uncommitted.set(path, { ...uncommitted.get(path), ...state })
  })
  if (asOfMs !== undefined) {
    await paced(candidates, (path) => {
      if ((entries.get(path)?.changedMs ?? Infinity) < asOfMs) return
      candidates.delete(path)
      entries.delete(path)
      const [state, stamp] = [previous?.uncommitted.get(path), previous?.notKept.get(path)]
      if (state) uncommitted.set(path, state)
      else uncommitted.delete(path)
      if (stamp) notKept.set(path, stamp)
    })
  }
  let newBytes = 0
  await paced(
    [...entries].toSorted(([, a], [, b]) => a.size - b.size),
    ([path, { size, modifiedMs, mode }]) => {
      const earlier = previous?.notKept.get(path)
      const isAsBefore = earlier?.size === size && earlier.modifiedMs === modifiedMs && !earlier.wasIgnored
      if (isEnd && previous && !earlier && !known.has(path) && wasIgnored(previous, path))
        notKept.set(path, { size, modifiedMs, wasIgnored: true })
      else if (isAsBefore || size > LIMITS.fileBytes || (newBytes += size) > LIMITS.newBytes)
        notKept.set(path, { size, modifiedMs })
      if ((mode & 0o004) === 0) modes.set(path, mode & 0o777)
      else modes.delete(path)
    },
  )
  const wanted = [...entries.keys()].filter((path) => !notKept.has(path)).toSorted()
  for (const path of await addFiles(store, wanted)) {
    const { size, modifiedMs } = entries.get(path)!
    notKept.set(path, { size, modifiedMs })
  }
  const gone = [...candidates].filter((path) => known.has(path) && (!entries.has(path) || notKept.has(path)))
  if (gone.length > 0)
    await git(['update-index', '--force-remove', '-z', '--stdin'], `${gone.toReversed().join('\0')}\0`)

  const versions = [...uncommitted.values()].flatMap(({ committed, staged }) => [committed ?? [], staged ?? []].flat())
  const kept = await keepVersions(store, listing, versions)
  const changedLater = [...entries].filter(([, { changedMs }]) => changedMs > endedMs).map(([path]) => path)
  const notes = {
    changedLater,
    uncommitted: [...uncommitted],
    notKept: [...notKept],
    ignored: listing.ignored,
    private: [...modes],
  }
  const [filesTree, versionsTree, notesBlob] = await Promise.all([
    git(['write-tree']),
    store.treeOf(kept.map((version) => [version.id, version])),
    store.raw(['hash-object', '-w', '--stdin'], JSON.stringify(notes)),
  ])
  const parts = [
    `040000 tree ${filesTree.trim()}\tfiles`,
    `040000 tree ${versionsTree}\tversions`,
    `100644 blob ${notesBlob.trim()}\tnotes.json`,
  ]
  const id = (await store.raw(['mktree'], `${parts.join('\n')}\n`)).trim()
  return { id, isUnchanged }
}
