import { randomUUID } from 'node:crypto'
import { constants } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { fail } from '#shared/errors.ts'
import { statsOf } from '../../places.ts'
import { foldersOf, isKind } from '../changes/snapshot.ts'
import { shownPath } from '../changes/store.ts'
import { gitWith } from '../git/git.ts'
import { unfinishedIn } from '../git/worktree.ts'
import { HERE, readText, type RawPath } from '../machine.ts'
import {
  commonFolder,
  differences,
  gitIn,
  gitPath,
  isMissing,
  isSubmodule,
  listOf,
  named,
  pathsOf,
  refuseAny,
  SLOW,
  type Difference,
} from './repository.ts'

/** Moving a branch, and with it the files of the checkout that has it, around the user's uncommitted work. */

export interface Move {
  branch: string
  from: string
  to: string
}

/** The folder that has a branch checked out, if any has. It refuses while git is in the middle of something there. */
export async function checkoutOf(repo: string, branch: string): Promise<string | undefined> {
  const ref = `refs/heads/${branch}`
  const listed = await gitIn(repo).output(['worktree', 'list', '--porcelain', '-z'])
  for (const lines of listed.split('\0\0').map((block) => block.split('\0'))) {
    const folder = lines[0]!.slice('worktree '.length)
    const hasIt = lines.includes(`branch ${ref}`)
    if ((!hasIt && !lines.includes('detached')) || !(await HERE.realFolder(folder))) continue
    const gitFolder = await gitIn(folder).output(['rev-parse', '--absolute-git-dir'])
    // A rebase detaches HEAD, and moves the branch when it ends.
    const names = ['rebase-merge', 'rebase-apply'].map((name) => readText(HERE, join(gitFolder, name, 'head-name')))
    if (!hasIt && !(await Promise.all(names)).some((file) => file?.text.trim() === ref)) continue
    const unfinished = await unfinishedIn(HERE, gitFolder)
    if (unfinished) fail('checkout-unfinished', { name: folder, detail: unfinished })
    return HERE.realFolder(folder)
  }
  return undefined
}

/** A lock of git's is never ours to remove: nothing tells whether its owner lives. */
export async function checkUnlocked(folder: string, branch: string): Promise<void> {
  const git = gitIn(folder)
  const common = await commonFolder(git)
  const own = await Promise.all(['index', 'HEAD'].map((name) => gitPath(git, name)))
  const files = [...own, join(common, 'refs/heads', branch), join(common, 'reftable/tables.list')]
  const taken = files.map((file) => `${file}.lock`).filter((lock) => statsOf(lock))
  if (taken.length > 0) fail('git-locked', { detail: named(taken) })
}

/** What no commit has and stands where a file is to be added. git itself would replace what is ignored. */
async function strangers(checkout: string, changes: Difference[]): Promise<RawPath[]> {
  const added = changes.flatMap(({ path, from }) => (isMissing(from) ? path : []))
  const removed = changes.flatMap(({ path, from, to }) => (isMissing(to) && !isSubmodule(from) ? path : []))
  const folders = new Set([...added.flatMap(foldersOf), ...pathsOf(changes.filter(({ to }) => isSubmodule(to)))])
  const entries = await HERE.entries(checkout, [...added, ...folders, ...removed])
  // Where case does not count, a file that goes answers to its new name too.
  const going = new Map(removed.map((path) => [shownPath(path).toLowerCase(), entries.get(path)]))
  const found: RawPath[] = []
  for (const path of [...added, ...folders]) {
    const entry = entries.get(path)
    if (!entry) continue
    if (!isKind(entry, constants.S_IFDIR)) {
      const isGoing = (name: RawPath): boolean =>
        isDeepStrictEqual(going.get(shownPath(name).toLowerCase()), entries.get(name) ?? null)
      // What is seen through a link that goes is not in the checkout.
      if (![path, ...foldersOf(path)].some(isGoing)) found.push(path)
    } else if (!folders.has(path))
      found.push(
        ...(await listOf(gitIn(checkout), ['--literal-pathspecs', 'ls-files', '-z', '-o', '--', shownPath(path)])),
      )
  }
  return found
}

/** The submodules that are checked out where one of these files is to be. git would delete them, history and all. */
async function submodulesUnder(checkout: string, changes: Difference[], files: Set<RawPath>): Promise<RawPath[]> {
  const found: RawPath[] = []
  for (const { path, from, to } of changes) {
    if (!isSubmodule(from) || isSubmodule(to) || ![path, ...foldersOf(path)].some((one) => files.has(one))) continue
    if ((await readdir(join(checkout, shownPath(path))).catch(() => [])).length > 0) found.push(path)
  }
  return found
}

/** Refuses if the changes would overwrite anything of the user's. Returns how many files have uncommitted changes. */
export async function checkClear(checkout: string, changes: Difference[]): Promise<number> {
  const flags = ['--porcelain', '-z', '--no-renames', '--untracked-files=all', '--ignore-submodules=all']
  const lines = await listOf(gitIn(checkout), ['status', ...flags])
  const changed = new Set(pathsOf(changes))
  const written = changes.flatMap(({ path, to }) => (isMissing(to) ? [] : path))
  const [files, folders] = [new Set(written), new Set(written.flatMap(foldersOf))]
  const dirty = new Set(lines.map((line) => line.slice(3)))
  const touched = [...dirty].filter(
    (path) => changed.has(path) || folders.has(path) || foldersOf(path).some((folder) => files.has(folder)),
  )
  const unseen = [...(await strangers(checkout, changes)), ...(await submodulesUnder(checkout, changes, files))]
  refuseAny('in-the-way', [...touched, ...unseen], checkout)
  return dirty.size
}

/**
 * The files go first: cut short there, the change shows as uncommitted, and the other way round the user's next commit
 * would silently take it back. Both steps are one process, which outlives ours. An alias has a shell on every system.
 */
const SWITCH = `!f() { git -c core.hooksPath=/dev/null read-tree -m -u --no-recurse-submodules "$1" "$2" &&
git update-ref -m "$4" "$3" "$2" "$1"; }; f`

/** Moves the branch only if it is still at `from`. `why` goes into its log. */
export async function move(
  repo: string,
  checkout: string | undefined,
  { branch, from, to }: Move,
  why: string,
): Promise<void> {
  const ref = `refs/heads/${branch}`
  // A file whose time has changed would pass for edited.
  if (checkout) await gitIn(checkout).run(['update-index', '-q', '--refresh'], SLOW)
  const args = checkout
    ? ['-c', `alias.companion-switch=${SWITCH}`, 'companion-switch', from, to, ref, why]
    : ['update-ref', '-m', why, ref, to, from]
  await gitWith(HERE, ['-C', checkout ?? repo]).output(args, { ...SLOW, outlivesUs: true })
}

/** The files that are not as a commit has them. */
async function differingFrom(checkout: string, commit: string): Promise<Set<RawPath>> {
  const index = await gitPath(gitIn(checkout), `index-${randomUUID()}`)
  const git = gitIn(checkout, { GIT_INDEX_FILE: index })
  try {
    await git.output(['read-tree', commit])
    await git.run(['update-index', '-q', '--refresh'], SLOW)
    return new Set(await listOf(git, ['diff-files', '--name-only', '--ignore-submodules', '-z']))
  } finally {
    await HERE.remove(index)
  }
}

/**
 * After a move that did not reach the branch, puts back the files that it had written or removed. One that is not
 * exactly as the move left it may hold the user's work, and stays.
 */
export async function putBack(checkout: string, { from, to }: Move): Promise<void> {
  const git = gitIn(checkout)
  const changes = await differences(git, from, to)
  const differing = await differingFrom(checkout, to)
  const entries = await HERE.entries(checkout, pathsOf(changes))
  const staged = new Map(
    (await listOf(git, ['ls-files', '--stage', '-z'])).map((line) => {
      const tab = line.indexOf('\t')
      return [line.slice(tab + 1), line.slice(0, tab - 2)]
    }),
  )
  const lines = changes.flatMap((change) => {
    const { path } = change
    const isStaged = (side: string): boolean => (isMissing(side) ? !staged.has(path) : staged.get(path) === side)
    const hasFile = entries.has(path) && !isKind(entries.get(path)!, constants.S_IFDIR)
    const wasMoved = !hasFile || (!isMissing(change.to) && !differing.has(path))
    const [wanted, other] = wasMoved ? [change.to, change.from] : [change.from, change.to]
    return isStaged(other) ? `${wanted}\t${path}` : []
  })
  await listOf(git, ['update-index', '--replace', '-z', '--index-info'], lines)
  await git.run(['update-index', '-q', '--refresh'], SLOW)
  await git.output(['read-tree', '-m', '-u', '--no-recurse-submodules', to, from], SLOW)
}
