import { isWithin } from '../../places.ts'
import { gitWith, rawOutput, withoutFilters, type Git } from '../git/git.ts'
import type { Machine, RawPath } from '../machine.ts'
import { paced, records, shownPath, type Store, type Version } from './store.ts'

/** What git has of a file whose present state is not committed. */
export interface Uncommitted {
  committed?: Version
  /** Only where it is neither the committed version nor the file's. */
  staged?: Version
  untracked?: true
}

/** What the user's repository says of its files. All that asks it is here, and only reads. */
export interface Listing {
  files: RawPath[]
  /** A folder ends in a slash. */
  ignored: RawPath[]
  uncommitted: [RawPath, Uncommitted][]
  /** Where the versions in `uncommitted` are. */
  objectFolders: string[]
}

const SUBMODULE = '160000'

export function versionOf(mode: string, id: string): Version | undefined {
  return mode === '000000' || mode === SUBMODULE ? undefined : { mode, id }
}

export const NO_FILES: Listing = { files: [], ignored: [], uncommitted: [], objectFolders: [] }

function untrackedBut(excludes: string[]): string[] {
  return ['--others', '--exclude-standard', ...excludes.map((pattern) => `--exclude=${pattern}`)]
}

/**
 * A repository of dotfiles has the whole home folder for its untracked files, keys and downloads among them. These
 * patterns leave only those in the task's own folder, and none if that is the home folder itself.
 */
export async function excludesFor(machine: Machine, root: string, cwd: string): Promise<string[]> {
  const home = await machine.realFolder(await machine.expand('~'))
  if (home === undefined || !isWithin(home, root)) return []
  if (isWithin(home, cwd) || !isWithin(cwd, root)) return ['/*']
  const names = cwd.slice(root.length).split(machine.join('/')).filter(Boolean)
  const above = (depth: number): string =>
    names
      .slice(0, depth)
      .map((name) => `/${name.replace(/[*?[\\ ]/g, '\\$&')}`)
      .join('')
  return names.flatMap((_, depth) => [`${above(depth)}/*`, `!${above(depth + 1)}/`])
}

/** git also lists a folder that merely has nothing else yet, and then what is in it too. */
function byRule(ignored: RawPath[]): RawPath[] {
  return ignored.toSorted().filter((path, at, all) => !path.endsWith('/') || !all[at + 1]?.startsWith(path))
}

/** Of a folder that is a repository no longer. Its `.gitignore` files still count. */
export async function plainListing(store: Store, excludes: string[]): Promise<Listing> {
  const found = await store.inRoot(['ls-files', '-z', ...untrackedBut(excludes)], '', await store.indexOf([]))
  const files = records(found).filter((path) => !path.endsWith('/'))
  return { ...NO_FILES, files, uncommitted: files.map((path) => [path, { untracked: true }]) }
}

/**
 * Undefined if `root` is not the top of a repository. A submodule or a nested repository is listed as its files.
 * `commit` takes the place of `HEAD` and the index.
 */
export async function listingOf(
  machine: Machine,
  root: string,
  excludes: string[],
  commit?: string,
): Promise<Listing | undefined> {
  const listing: Listing = { files: [], ignored: [], uncommitted: [], objectFolders: [] }
  const visit = async (prefix: RawPath): Promise<void> => {
    const git = gitWith(machine, ['-C', machine.join(root, shownPath(prefix))])
    const place = ['rev-parse', '--path-format=absolute', '--git-path', 'objects', '--show-prefix']
    // A submodule that is not checked out is an empty folder of its parent's, or none.
    const found = String((await git.run(place)).stdout)
    if (!found.endsWith('\n\n')) return
    listing.objectFolders.push(found.slice(0, -2))

    const list = async (...args: string[]): Promise<string[]> =>
      records(await rawOutput(git, ['ls-files', '-z', ...args]))
    const others = untrackedBut(prefix ? [] : excludes)
    const [tracked, untracked, ignored, changed] = await Promise.all([
      list('--stage'),
      list(...others),
      list(...others, '--ignored', '--directory'),
      commit && !prefix ? changedSince(git, commit) : commit ? [] : changedSinceHead(git),
    ])
    const nested = new Set<RawPath>()
    await paced(tracked, (record) => {
      const path = prefix + record.slice(record.indexOf('\t') + 1)
      if (record.startsWith(SUBMODULE)) nested.add(`${path}/`)
      else listing.files.push(path)
    })
    await paced(untracked, (path) => {
      if (path.endsWith('/')) return nested.add(prefix + path)
      listing.files.push(prefix + path)
      return listing.uncommitted.push([prefix + path, { untracked: true }])
    })
    for (const path of byRule(ignored)) listing.ignored.push(prefix + path)
    for (const [path, versions] of changed) listing.uncommitted.push([prefix + path, versions])
    for (const folder of nested) await visit(folder)
  }
  await visit('')
  return listing.objectFolders.length > 0 ? listing : undefined
}

async function changedSinceHead(git: Git): Promise<Listing['uncommitted']> {
  const args = ['status', '--porcelain=v2', '-z', '--no-renames', '--untracked-files=no', '--ignore-submodules=all']
  return records(await rawOutput(git, args, await withoutFilters(git))).flatMap((record): Listing['uncommitted'] => {
    const words = record.split(' ')
    if (words[0] === 'u') return [[words.slice(10).join(' '), { committed: versionOf(words[4]!, words[8]!) }]]
    if (words[0] !== '1') return []
    const [, state, , headMode, indexMode, , headId, indexId] = words
    const staged = state!.includes('.') || indexId === headId ? undefined : versionOf(indexMode!, indexId!)
    return [[words.slice(8).join(' '), { committed: versionOf(headMode!, headId!), staged }]]
  })
}

async function changedSince(git: Git, commit: string): Promise<Listing['uncommitted']> {
  const args = ['diff-index', '--raw', '-z', '--no-renames', '--ignore-submodules=all', commit, '--']
  const edits = editsIn(await rawOutput(git, args, await withoutFilters(git)))
  // git does not look at a file that is marked assume-unchanged, so any of those may have changed.
  const marked = records(await rawOutput(git, ['ls-files', '-v', '--stage', '-z'])).flatMap((record): Edit[] => {
    const [, mode, id, path] = /^h (\d+) (\w+) 0\t(.*)$/s.exec(record) ?? []
    return path === undefined ? [] : [{ path, before: versionOf(mode!, id!) }]
  })
  return [...new Map([...marked, ...edits].map(({ path, before }) => [path, { committed: before }]))]
}

/** A file in two states. A side is missing where the file is. */
export interface Edit {
  path: RawPath
  before?: Version
  after?: Version
}

/** Reads `--raw -z --no-renames`. */
export function editsIn(output: string): Edit[] {
  return Array.from(output.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g), (found) => ({
    path: found[5]!,
    before: versionOf(found[1]!, found[3]!),
    after: versionOf(found[2]!, found[4]!),
  }))
}
