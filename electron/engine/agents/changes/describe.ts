import type { FileDiff } from '#shared/changes.ts'
import { chunksOf } from '../git/patch.ts'
import type { RawPath } from '../machine.ts'
import type { RoundEdit } from './edits.ts'
import type { Edit } from './listing.ts'
import { paced, shownPath, type Store, type Version } from './store.ts'

/** An edit as git pairs and counts it. */
interface Counted extends Edit {
  from?: RawPath
  added: number
  removed: number
  isBinary: boolean
  patch?: string
}

/** The first edit of every file, or the second, and so on. */
interface Layer {
  trees: string[]
  counted: Counted[]
}

export interface Described {
  files: (FileDiff & { rawPath: RawPath })[]
  patch: string
  truncated: boolean
}

/** Finding inexact renames is quadratic, so git stops trying past this many files. */
const DIFF = ['diff-tree', '-r', '--find-renames', '-l1000']
/** The least that a file's heading takes in a patch. */
const HEADING_BYTES = 60

/** Trees that hold only these files, so that nothing else is paired with them. */
function treesOf(store: Store, edits: (Edit & { from?: RawPath })[]): Promise<string[]> {
  const side = (path: RawPath, version: Version | undefined): [RawPath, Version][] => (version ? [[path, version]] : [])
  return Promise.all([
    store.treeOf(edits.flatMap(({ path, from, before }) => side(from ?? path, before))),
    store.treeOf(edits.flatMap(({ path, after }) => side(path, after))),
  ])
}

async function count(store: Store, edits: Edit[], flags: string[]): Promise<Layer> {
  const trees = await treesOf(store, edits)
  const byPath = new Map(edits.map((edit) => [edit.path, edit]))
  const output = await store.raw([...DIFF, ...flags, '--numstat', '-z', ...trees])
  const counted: Counted[] = []
  await paced(output.matchAll(/(\d+|-)\t(\d+|-)\t(?:\0([^\0]+)\0)?([^\0]+)\0/g), ([, added, removed, from, path]) =>
    counted.push({
      path: path!,
      from,
      before: byPath.get(from ?? path!)!.before,
      after: byPath.get(path!)!.after,
      added: Number(added) || 0,
      removed: Number(removed) || 0,
      isBinary: added === '-',
    }),
  )
  return { trees, counted }
}

/** The smallest first, so that one huge file takes nobody else's room. */
function fitting<T>(items: T[], bytesOf: (item: T) => number, maxBytes: number): Set<T> {
  const sized = items.map((item) => ({ item, bytes: bytesOf(item) })).toSorted((a, b) => a.bytes - b.bytes)
  let total = 0
  return new Set(sized.filter(({ bytes }) => (total += bytes) <= maxBytes).map(({ item }) => item))
}

async function addPatches(store: Store, counted: Counted[], args: string[]): Promise<void> {
  const patch = await store.raw([...DIFF, '--patch', ...args])
  const byPath = new Map(counted.map((edit) => [shownPath(edit.path), edit]))
  // A file that became a link has two chunks.
  await paced(chunksOf(shownPath(patch)), ({ path, text }) => {
    const edit = byPath.get(path)
    if (edit) edit.patch = (edit.patch ?? '') + text
  })
}

function changeOf(existed: boolean, exists: boolean, from?: RawPath): FileDiff['change'] {
  if (from !== undefined) return 'renamed'
  return existed ? (exists ? 'changed' : 'deleted') : 'added'
}

/** A row for each file, and a patch of at most `maxBytes`. A file with several edits has them one after another. */
export async function describe(
  store: Store,
  chains: RoundEdit[][],
  maxBytes: number,
  flags: string[] = [],
): Promise<Described> {
  const { kept = [], notKept = [] } = Object.groupBy(chains, (chain) =>
    chain.some((edit) => edit.notKept) ? 'notKept' : 'kept',
  )
  const layers: Layer[] = []
  for (let depth = 0; kept.some((chain) => chain.length > depth); depth++)
    layers.push(
      await count(
        store,
        kept.flatMap((chain) => chain[depth] ?? []),
        flags,
      ),
    )
  const all = layers.flatMap(({ counted }) => counted)
  const sizes = await store.sizesOf(
    [...all, ...notKept.flat()].flatMap(({ before, after }) => [before?.id ?? [], after?.id ?? []].flat()),
  )
  const sizeOf = (version: Version | undefined): number | undefined => version && sizes.get(version.id)
  const leastBytes = ({ before, after, added, removed, isBinary }: Counted): number =>
    HEADING_BYTES + (isBinary ? 0 : Math.abs((sizeOf(after) ?? 0) - (sizeOf(before) ?? 0)) + added + removed)
  const mayFit = fitting(all, leastBytes, maxBytes)
  for (const { trees, counted } of layers) {
    const wanted = counted.filter((edit) => mayFit.has(edit))
    await addPatches(store, wanted, [
      ...flags,
      ...(wanted.length === counted.length ? trees : await treesOf(store, wanted)),
    ])
  }
  const shown = fitting(all, ({ patch }) => (patch === undefined ? Infinity : Buffer.byteLength(patch)), maxBytes)

  const files: Described['files'] = []
  const plain = { dirtyAtStart: false, untracked: false }
  await paced(
    Map.groupBy(all, ({ path }) => path),
    ([path, edits]) => {
      const [{ before, from }, { after }] = [edits[0]!, edits.at(-1)!]
      const sum = (field: 'added' | 'removed'): number => edits.reduce((total, edit) => total + edit[field], 0)
      const isCut = edits.some((edit) => !shown.has(edit) && edit.added + edit.removed > 0)
      const isBinary = before?.id !== after?.id && edits.some((edit) => edit.isBinary)
      const hidden = isBinary ? 'binary' : isCut ? 'too-long' : undefined
      files.push({
        ...plain,
        rawPath: path,
        path: shownPath(path),
        change: changeOf(before !== undefined, after !== undefined, from),
        from: from && shownPath(from),
        added: sum('added'),
        removed: sum('removed'),
        hidden,
        bytes: hidden && { before: sizeOf(before), after: sizeOf(after) },
        mode: before && after && before.mode !== after.mode ? { before: before.mode, after: after.mode } : undefined,
      })
    },
  )
  for (const chain of notKept) {
    const [first, last] = [chain[0]!, chain.at(-1)!]
    const [before, after] = [first.notKept?.before, last.notKept?.after]
    files.push({
      ...plain,
      rawPath: first.path,
      path: shownPath(first.path),
      change: changeOf(Boolean(before ?? first.before), Boolean(after ?? last.after)),
      added: 0,
      removed: 0,
      hidden: 'not-kept',
      bytes: { before: before?.size ?? sizeOf(first.before), after: after?.size ?? sizeOf(last.after) },
    })
  }
  const truncated = shown.size < all.length
  const patch = all.map((edit) => (shown.has(edit) ? edit.patch : '')).join('')
  return {
    files: files.toSorted((a, b) => (a.rawPath < b.rawPath ? -1 : 1)),
    patch: truncated ? `${patch}\n[patch truncated at ${maxBytes} bytes]\n` : patch,
    truncated,
  }
}
