import type { LostPath } from '#shared/worktrees.ts'
import { listFiles, type ListedFile, type Listing } from '../file-listing.ts'
import type { Machine } from '../machine.ts'
import { withoutFilters, type Git } from './git.ts'

/** Which files of a worktree git could not bring back. */

/** A larger copy is named, and not compared. */
const COMPARED_BYTES = 64 * 1024 * 1024
const SUBMODULE_MODE = '160000'

export interface Unsaved extends Listing {
  /** Without a final slash. */
  path: string
  kind: LostPath['kind']
}

/** git in a folder under the one that `git` is in. */
function inside(git: Git, folder: string): Git {
  return {
    run: (args, options) => git.run(['-C', folder, ...args], options),
    output: (args, options) => git.output(['-C', folder, ...args], options),
  }
}

async function recordsOf(git: Git, args: string[]): Promise<string[]> {
  return (await git.output([...args, '-z'], await withoutFilters(git))).split('\0').filter(Boolean)
}

async function hashesOf(git: Git, paths: string[], ...flags: string[]): Promise<string[]> {
  if (paths.length === 0) return []
  // A line that begins with a quote is read as a C string.
  const input = paths.map((path) => `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"\n`).join('')
  return (
    await git.output(['hash-object', '--stdin-paths', ...flags], { ...(await withoutFilters(git)), input })
  ).split('\n')
}

function kindOf(code: string): LostPath['kind'] {
  return code === '!!' ? 'ignored' : code === '??' || /^A[ M]$/.test(code) ? 'new' : 'changed'
}

function isUnderAny(path: string, folders: Set<string>): boolean {
  for (let end = path.indexOf('/'); end >= 0; end = path.indexOf('/', end + 1))
    if (folders.has(path.slice(0, end))) return true
  return false
}

/** The revisions of a repository inside the worktree that none of its remotes has. */
export const OWN_COMMITS = ['--ignore-missing', 'HEAD', 'refs/stash', '--branches', '--not', '--remotes']

export async function hasOwnCommits(git: Git, folder: string): Promise<boolean> {
  const { status, stdout } = await git.run(['-C', folder, 'rev-list', '-1', ...OWN_COMMITS, '--'])
  return status === 0 && stdout.length > 0
}

export interface WorktreeFiles {
  unsaved: Unsaved[]
  /** The submodules and nested repositories whose commits would go with the folder. */
  repositories: string[]
}

export async function unsavedFiles(machine: Machine, git: Git, root: string): Promise<WorktreeFiles> {
  const kinds = new Map<string, LostPath['kind']>()
  const flags = ['--untracked-files=normal', '--ignored=matching', '--ignore-submodules=dirty', '--no-renames']
  for (const line of await recordsOf(git, ['status', '--porcelain', ...flags]))
    kinds.set(line.slice(3).replace(/\/$/, ''), kindOf(line.slice(0, 2)))

  const index = (await recordsOf(git, ['ls-files', '-v', '--stage'])).map((line) => {
    const tab = line.indexOf('\t')
    const [tag, mode, hash] = line.slice(0, tab).split(' ')
    return { tag: tag!, mode, hash, path: line.slice(tab + 1) }
  })
  // git does not look at a file that is marked assume-unchanged or skip-worktree.
  const marked = index.filter(({ tag }) => /[a-zS]/.test(tag))
  const onDisk = await listFiles(
    machine,
    root,
    marked.map(({ path }) => path),
  )
  const hidden = marked.filter((_, at) => onDisk[at]!.files[0]?.isRegular)
  const hashes = await hashesOf(
    git,
    hidden.map(({ path }) => path),
  )
  for (const [at, { path, hash }] of hidden.entries()) if (hashes[at] !== hash) kinds.set(path, 'changed')

  const repositories: string[] = []
  for (const path of new Set(index.filter(({ mode }) => mode === SUBMODULE_MODE).map((entry) => entry.path))) {
    const [gitFile] = await listFiles(machine, root, [`${path}/.git`])
    // Nor does git look into a submodule that is not checked out.
    if (gitFile!.files.length === 0) {
      if (!kinds.has(path)) kinds.set(path, 'new')
      continue
    }
    const within = await unsavedFiles(machine, inside(git, path), machine.join(root, path))
    const own = [
      ...((await hasOwnCommits(git, path)) ? [path] : []),
      ...within.repositories.map((one) => `${path}/${one}`),
    ]
    repositories.push(...own)
    if (own.length + within.unsaved.length > 0) kinds.set(path, 'repository')
  }

  const named = new Set(kinds.keys())
  const paths = [...named].filter((path) => !isUnderAny(path, named))
  const unsaved: Unsaved[] = []
  for (const [at, listing] of (await listFiles(machine, root, paths)).entries()) {
    const path = paths[at]!
    let kind = kinds.get(path)!
    for (const file of listing.files) {
      const nested = /^(.*)\/\.git\/HEAD$/.exec(file.path)?.[1]
      if (nested === path) kind = 'repository'
      if (nested && !repositories.includes(nested) && (await hasOwnCommits(git, nested))) repositories.push(nested)
    }
    if (listing.files.length > 0 || listing.isCut) unsaved.push({ path, kind, ...listing })
    else if (kind === 'changed') unsaved.push({ path, kind: 'deleted', ...listing })
  }
  return { unsaved, repositories }
}

/** Leaves out what is ignored and has the same content at the same place in the main checkout. */
export async function withoutCopies(machine: Machine, git: Git, repo: string, unsaved: Unsaved[]): Promise<Unsaved[]> {
  const ignored = unsaved.filter(({ kind, isCut }) => kind === 'ignored' && !isCut)
  const listings = await listFiles(
    machine,
    repo,
    ignored.map(({ path }) => path),
  )
  const originals = new Map(listings.flatMap(({ files }) => files).map((file) => [file.path, file]))
  const mayBeCopy = ({ path, bytes, inode, isRegular }: ListedFile): boolean => {
    const original = originals.get(path)
    // With one inode, the main checkout may only have a link to the worktree's folder.
    return isRegular && original?.isRegular === true && original.bytes === bytes && original.inode !== inode
  }
  let left = COMPARED_BYTES
  const candidates = ignored.filter(({ files }) => {
    const bytes = files.reduce((sum, file) => sum + file.bytes, 0)
    if (bytes > left || !files.every(mayBeCopy)) return false
    left -= bytes
    return true
  })
  const paths = candidates.flatMap(({ files }) => files.map(({ path }) => path))
  const here = await hashesOf(git, paths, '--no-filters')
  const there = await hashesOf(
    git,
    paths.map((path) => machine.join(repo, path)),
    '--no-filters',
  )
  const differing = new Set(paths.filter((_, at) => here[at] !== there[at]))
  const copies = new Set(candidates.filter(({ files }) => !files.some(({ path }) => differing.has(path))))
  return unsaved.filter((entry) => !copies.has(entry))
}
