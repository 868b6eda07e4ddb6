import { createHash } from 'node:crypto'
import { shortId } from '#shared/landing.ts'
import type { LostPath, WorktreeCommit, WorktreeLoss } from '#shared/worktrees.ts'
import { isWithin } from '../../places.ts'
import { listFiles } from '../file-listing.ts'
import { readText, type Machine } from '../machine.ts'
import { hexDigits, type Worktree } from '../task.ts'
import { gitWith, inFolder, type Git, type GitFailure } from './git.ts'
import { OWN_COMMITS, unsavedFiles, withoutCopies, type Unsaved } from './worktree-files.ts'

const NAMED = { paths: 200, commits: 20 }

/** By the file or folder that git keeps while it is in the middle of one. */
const UNFINISHED = {
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
} as const
/** Files that may hold the only mention of a commit. An autostash is uncommitted work that git has set aside. */
const COMMIT_FILES = ['rebase-merge/autostash', 'rebase-apply/autostash', 'MERGE_AUTOSTASH', 'MERGE_HEAD']

/** What git is in the middle of, in the checkout that has this git folder. */
export async function unfinishedIn(machine: Machine, gitFolder: string): Promise<WorktreeLoss['unfinished']> {
  const marks = await listFiles(machine, gitFolder, Object.keys(UNFINISHED))
  return Object.values(UNFINISHED).find((_, at) => marks[at]!.files.length > 0)
}

/** git writes the index last, and has the worktree locked until then. */
async function isCheckedOut(machine: Machine, git: Git, path: string): Promise<boolean> {
  const index = await git.output(['-C', path, 'rev-parse', '--path-format=absolute', '--git-path', 'index'])
  return (await machine.stat(index)) !== undefined
}

/** A start that failed may have made the branch, or the folder too, or only some of its files. */
export function addWorktree(
  machine: Machine,
  { repo, branch, path, base = 'HEAD' }: Worktree,
): Promise<{ kind: 'added' } | GitFailure> {
  return inFolder(machine, repo, async (git) => {
    if (await machine.stat(machine.join(path, '.git'))) {
      if (await isCheckedOut(machine, git, path)) return { kind: 'added' }
      await git.output(['worktree', 'remove', '--force', '--force', '--', path])
    }
    const hasBranch = (await git.run(['rev-parse', '--verify', `refs/heads/${branch}`])).status === 0
    await git.output(['worktree', 'add', ...(hasBranch ? ['--', path, branch] : ['-b', branch, '--', path, base])])
    return { kind: 'added' }
  })
}

/** All that must be known to remove a worktree. */
export interface Inspection {
  kind: 'inspected'
  loss: WorktreeLoss
  /** The checkout that it belongs to. */
  repo: string
  /** The last commit of each line of work that no branch has. */
  detachedTips: string[]
  repositories: string[]
}

async function linesOf(git: Git, args: string[], input: string[] = []): Promise<string[]> {
  return (await git.output(args, { input: input.map((line) => `${line}\n`).join('') })).split('\n').filter(Boolean)
}

/** The commits that only this worktree's HEAD, its log and its own refs lead to. */
async function detachedCommits(machine: Machine, git: Git, gitFolder: string, repo: string, branch: string) {
  const logOf = (ref: string): Promise<string[]> => linesOf(git, ['rev-list', '--ignore-missing', '-g', ref, '--'])
  const texts = await Promise.all(COMMIT_FILES.map((name) => readText(machine, machine.join(gitFolder, name))))
  const mentioned = [
    ...(await linesOf(git, ['rev-list', '--ignore-missing', '-1', 'HEAD', '--'])),
    ...(await logOf('HEAD')),
    ...(await linesOf(git, ['for-each-ref', '--format=%(objectname)', 'refs/worktree', 'refs/bisect'])),
    ...texts.flatMap((file) => file?.text.match(/^[\da-f]{40,}$/gm) ?? []),
  ]
  const walk = (revisions: string[]): Promise<string[]> =>
    linesOf(
      git,
      ['-C', repo, 'rev-list', '--parents', '--stdin', '--not', '--branches', '--tags', '--remotes'],
      revisions,
    )
  // What was amended or rebased away on the branch stays in the branch's own log. HEAD is kept even so.
  const replaced = (await logOf(`refs/heads/${branch}`)).map((id) => `^${id}`)
  const lines = [...(await walk(mentioned.slice(0, 1))), ...(await walk([...mentioned, ...replaced]))].map((line) =>
    line.split(' '),
  )
  const ids = new Set(lines.map(([id]) => id!))
  const parents = new Set(lines.flatMap((line) => line.slice(1)))
  return { ids, tips: [...ids].filter((id) => !parents.has(id)) }
}

function digestOf(entry: Unsaved): string {
  return createHash('sha256').update(JSON.stringify(entry)).digest('base64url').slice(0, 16)
}

/** Does some work in a worktree, and returns a digest of each file or folder that it added or was the first to change. */
export async function madeBy(machine: Machine, { path }: Worktree, work: () => Promise<void>): Promise<string[]> {
  const look = (): Promise<Unsaved[] | undefined> =>
    unsavedFiles(machine, gitWith(machine, ['-C', path]), path).then(
      ({ unsaved }) => unsaved,
      () => undefined,
    )
  const before = await look()
  await work()
  if (!before) return []
  const isNew = (entry: Unsaved): boolean =>
    !before.some((old) => isWithin(old.path, entry.path) || isWithin(entry.path, old.path))
  return ((await look()) ?? []).slice(0, NAMED.paths).filter(isNew).map(digestOf)
}

function lostPath({ path, kind, files, isCut }: Unsaved): LostPath {
  const isFolder = kind !== 'deleted' && files[0]?.path !== path
  const bytes = files.reduce((sum, file) => sum + file.bytes, 0)
  return { path: isFolder ? `${path}/` : path, kind, bytes, isLarger: isCut }
}

/** A removal that was cut short may have taken the worktree's `.git`. Returns whether its repository still knew it. */
async function relink(machine: Machine, { repo, path }: Worktree, realPath: string): Promise<boolean> {
  const place = ['rev-parse', '--path-format=absolute', '--git-path', `worktrees/${path.split(/[/\\]/).at(-1)}`]
  const gitFolder = String((await gitWith(machine, ['-C', repo]).run(place)).stdout).trim()
  const known = gitFolder && (await readText(machine, machine.join(gitFolder, 'gitdir')))?.text.trim()
  const link = machine.join(realPath, '.git')
  if (!known || machine.join(known) !== link || (await machine.realFolder(link))) return false
  await machine.write(link, `gitdir: ${gitFolder}\n`)
  return true
}

/** Changes none of its files. */
export async function inspectWorktree(
  machine: Machine,
  worktree: Worktree,
): Promise<Inspection | { kind: 'already-gone' } | GitFailure> {
  const { path, branch } = worktree
  const realPath = await machine.realFolder(path)
  if (realPath === undefined) return { kind: 'already-gone' }
  // Without it, git would answer for whatever repository lies around the folder.
  if (!(await machine.stat(machine.join(path, '.git'))) && !(await relink(machine, worktree, realPath)))
    return { kind: 'failed', detail: `${path}/.git: not a file` }
  return inFolder(machine, path, async (git): Promise<Inspection> => {
    // It may have been made from another worktree, which has gone since. The main checkout is listed first.
    const repo =
      (await machine.realFolder(worktree.repo)) ??
      (await linesOf(git, ['worktree', 'list', '--porcelain']))[0]!.replace(/^worktree /, '')
    const gitFolder = await git.output(['rev-parse', '--absolute-git-dir'])
    const unfinished = await unfinishedIn(machine, gitFolder)

    const { unsaved: all, repositories } = await unsavedFiles(machine, git, path)
    const made = new Set(worktree.made)
    const changed = all.filter((entry) => entry.isCut || !made.has(digestOf(entry)))
    const unsaved = await withoutCopies(machine, git, repo, changed)
    const detached = await detachedCommits(machine, git, gitFolder, repo, branch)
    const head = await linesOf(git, ['rev-list', '--ignore-missing', '-1', 'HEAD', '--'])
    const log = ['-C', repo, 'rev-list', '--ignore-missing', '--format=oneline', '--stdin', '--']
    const commits = (await linesOf(git, log, [...head, `refs/heads/${branch}`, ...detached.tips, '^HEAD'])).map(
      (line): WorktreeCommit => {
        const [id = '', ...words] = line.split(' ')
        return { id: shortId(id), subject: words.join(' '), isDetached: detached.ids.has(id) }
      },
    )
    const loss: WorktreeLoss = {
      paths: unsaved.slice(0, NAMED.paths).map(lostPath),
      pathCount: unsaved.length,
      commits: commits.slice(0, NAMED.commits),
      commitCount: commits.length,
      unfinished,
      stamp: createHash('sha256')
        .update(JSON.stringify([unsaved, commits, unfinished]))
        .digest('hex'),
    }
    return { kind: 'inspected', loss, repo, detachedTips: detached.tips, repositories }
  })
}

/** Where commits were put that would have gone with the worktree. */
export interface Rescued {
  branches: string[]
  bundles: string[]
}

/** Its branch stays. Commits on no branch get one, and those of a repository inside it a bundle in `bundleFolder`. */
export function removeWorktree(
  machine: Machine,
  { path, branch }: Worktree,
  { repo, detachedTips, repositories }: Inspection,
  bundleFolder: string,
): Promise<({ kind: 'removed' } & Rescued) | GitFailure> {
  return inFolder(machine, repo, async (git) => {
    const rescued: Rescued = { branches: [], bundles: [] }
    for (const id of detachedTips) {
      const name = `${branch}-kept-${shortId(id)}`
      await git.output(['branch', '--', name, id])
      rescued.branches.push(name)
    }
    for (const [at, folder] of repositories.entries()) {
      // A removal that was cut short has left a bundle, and perhaps only half of the repository.
      const bundle = machine.join(bundleFolder, `kept-${at + 1}-${folder.split('/').at(-1)}-${hexDigits()}.bundle`)
      // This makes the folder, if the task's own has been cleared away.
      await machine.write(bundle, '')
      await git.output(['-C', machine.join(path, folder), 'bundle', 'create', bundle, ...OWN_COMMITS])
      rescued.bundles.push(bundle)
    }
    // A lock of the user's holds, but not the one that a checkout left when it was cut short.
    const unlock = (await isCheckedOut(machine, git, path)) ? [] : ['--force']
    // git's own check knows less than the inspection, and refuses any worktree with a submodule.
    await git.output(['worktree', 'remove', '--force', ...unlock, '--', path])
    return { kind: 'removed', ...rescued }
  })
}

/** Deletes the branch of a worktree that has gone. If no other branch has its commits, they get a ref that is not listed. */
export function removeBranch(
  machine: Machine,
  { repo, branch }: Worktree,
): Promise<{ kind: 'removed'; kept?: string[] } | GitFailure> {
  return inFolder(machine, repo, async (git) => {
    const [tip] = await linesOf(git, ['for-each-ref', '--format=%(objectname)', `refs/heads/${branch}`])
    if (tip === undefined) return { kind: 'removed' }
    const holders = await linesOf(git, ['for-each-ref', '--count=2', '--contains', tip, 'refs/heads'])
    const kept = holders.length > 1 ? [] : [`refs/kept/${branch}-${shortId(tip)}`]
    for (const ref of kept) await git.output(['update-ref', ref, tip])
    await git.output(['branch', '--quiet', '-D', '--', branch])
    return { kind: 'removed', kept }
  })
}
