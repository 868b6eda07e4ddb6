import { constants } from 'node:fs'
import { cp } from 'node:fs/promises'
import { join } from 'node:path'
import { messageOf } from '#shared/errors.ts'
import { foldersOf, isKind } from '../changes/snapshot.ts'
import { records, shownPath } from '../changes/store.ts'
import type { Machine, RawPath } from '../machine.ts'
import type { Worktree } from '../task.ts'
import { GitError, inFolder, rawOutput, type Git, type GitFailure } from './git.ts'

/** Names the ignored files that a new worktree needs, in the form of `.gitignore`. */
export const INCLUDE_FILE = '.worktreeinclude'

const COPY_MS = 10 * 60_000

function nulEnded(paths: RawPath[]): Buffer {
  return Buffer.from(paths.map((path) => `${path}\0`).join(''), 'latin1')
}

async function ignoredIn(git: Git, folder: string, paths: RawPath[]): Promise<RawPath[]> {
  if (paths.length === 0) return []
  // Without the dot, a name that begins with a colon would be read as a pathspec.
  const input = nulEnded(paths.map((path) => `./${path}`))
  const { status, stdout, stderr } = await git.run(['-C', folder, 'check-ignore', '-z', '--stdin'], { input })
  if (status !== 0 && status !== 1) throw new GitError(stderr.trim())
  return records(stdout.toString('latin1')).map((path) => path.slice(2))
}

/** Those that would replace nothing, and be written through no link. */
async function freeIn(machine: Machine, folder: string, paths: RawPath[]): Promise<RawPath[]> {
  const there = await machine.entries(folder, [...new Set([...paths, ...paths.flatMap(foldersOf)])])
  const isNoObstacle = (above: RawPath): boolean => !there.has(above) || isKind(there.get(above)!, constants.S_IFDIR)
  return paths.filter((path) => !there.has(path) && foldersOf(path).every(isNoObstacle))
}

/** A link is copied as a link. */
async function copyAll(machine: Machine, from: string, to: string, paths: RawPath[]): Promise<void> {
  if (machine.isHere) {
    for (const path of paths.map(shownPath))
      await cp(join(from, path), join(to, path), { verbatimSymlinks: true, preserveTimestamps: true }).catch(
        (error: unknown) => Promise.reject(new GitError(messageOf(error))),
      )
    return
  }
  const script = 'cd -- "$1" && tar --null -T - -cf - | tar -xpf - -C "$2"'
  const input = nulEnded(paths.map((path) => `./${path}`))
  const { status, stderr } = await machine.run(['sh', '-c', script, 'sh', from, to], { input, timeoutMs: COPY_MS })
  if (status !== 0) throw new GitError(stderr.trim())
}

/**
 * Copies the files that the patterns or `.worktreeinclude` name from the checkout into a worktree. Only what git ignores
 * in both is copied, so a secret cannot become part of the agent's changes.
 */
export function copyIncluded(
  machine: Machine,
  { repo, path }: Worktree,
  patterns: string[],
): Promise<{ kind: 'copied' } | GitFailure> {
  return inFolder(machine, repo, async (git) => {
    const hasFile = await machine.stat(machine.join(repo, INCLUDE_FILE))
    const rules = [...(hasFile ? [`--exclude-from=${INCLUDE_FILE}`] : []), ...patterns.map((one) => `--exclude=${one}`)]
    if (rules.length === 0) return { kind: 'copied' }
    const named = records(await rawOutput(git, ['ls-files', '-z', '--others', '--ignored', ...rules]))
    // A repository inside it is listed as a folder.
    const files = await ignoredIn(
      git,
      repo,
      named.filter((name) => !name.endsWith('/')),
    )
    const wanted = await ignoredIn(git, path, await freeIn(machine, path, files))
    if (wanted.length > 0) await copyAll(machine, repo, path, wanted)
    return { kind: 'copied' }
  })
}
