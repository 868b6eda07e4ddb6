import { randomUUID } from 'node:crypto'
import type { ChangedFile, Changes } from '#shared/agents.ts'
import { fail } from '#shared/errors.ts'
import type { DiffLine } from '#shared/session.ts'
import { parseJson, string } from '../log/events/json.ts'
import type { Machine } from './machine.ts'
import type { Ran, RunOptions } from './run.ts'
import type { Task } from './task.ts'

/** Looking must not run the repository's own programs, take its locks, or depend on the user's preferences. */
const QUIETLY = [
  '--no-optional-locks',
  '-c',
  'core.quotepath=false',
  '-c',
  'core.fsmonitor=false',
  '-c',
  'core.splitIndex=false',
]
const DIFF = [
  'diff',
  '--no-ext-diff',
  '--no-textconv',
  '--no-color',
  '--no-renames',
  '--no-relative',
  '--src-prefix=a/',
  '--dst-prefix=b/',
]

function git(machine: Machine, folder: string, args: string[], options?: RunOptions): Promise<Ran> {
  return machine.run(['git', '-C', folder, ...QUIETLY, ...args], options)
}

async function output(machine: Machine, folder: string, args: string[], options?: RunOptions): Promise<string> {
  const { status, stdout, stderr } = await git(machine, folder, args, options)
  return status === 0 ? String(stdout).replace(/\n$/, '') : fail('git-failed', { detail: stderr.trim() })
}

async function dirtyLines(machine: Machine, folder: string): Promise<string[]> {
  return (await output(machine, folder, ['status', '--porcelain', '--untracked-files=all'])).split('\n').filter(Boolean)
}

/** Undefined outside a repository. */
export async function baselineOf(machine: Machine, folder: string): Promise<Task['baseline']> {
  const dirty = await dirtyLines(machine, folder).catch(() => undefined)
  return (
    dirty && { head: await output(machine, folder, ['rev-parse', '--verify', 'HEAD']).catch(() => undefined), dirty }
  )
}

/** The repository that a folder is in, and the folder's place in it. */
export async function repositoryOf(
  machine: Machine,
  folder: string,
): Promise<{ repo: string; inside: string; base: string }> {
  const ask = (...args: string[]): Promise<string> => output(machine, folder, ['rev-parse', ...args])
  return { repo: await ask('--show-toplevel'), inside: await ask('--show-prefix'), base: await ask('--verify', 'HEAD') }
}

export async function addWorktree(
  machine: Machine,
  { repo, branch, path, base = 'HEAD' }: NonNullable<Task['worktree']>,
): Promise<void> {
  await output(machine, repo, ['worktree', 'add', '-b', branch, '--', path, base])
}

/** Refuses while the worktree has work that the repository's own branch lacks. */
export async function checkMerged(machine: Machine, { repo, path }: NonNullable<Task['worktree']>): Promise<void> {
  if ((await machine.realFolder(path)) === undefined) return
  const tip = await output(machine, path, ['rev-parse', 'HEAD'])
  const commits = Number(await output(machine, repo, ['rev-list', '--count', `HEAD..${tip}`]))
  const files = (await dirtyLines(machine, path)).length
  if (commits + files > 0) fail('unmerged-work', { commits, files })
}

/** The branch stays. */
export async function removeWorktree(
  machine: Machine,
  { repo, path }: NonNullable<Task['worktree']>,
  force: boolean,
): Promise<void> {
  if ((await machine.realFolder(path)) !== undefined)
    await output(machine, repo, ['worktree', 'remove', ...(force ? ['--force'] : []), '--', path])
}

/** All that differs from the baseline: committed, staged, changed or new. The repository's own index is not touched. */
export async function diffOf(
  machine: Machine,
  { cwd, artifactDir, baseline }: Task,
  maxBytes: number,
): Promise<(Changes & { patch: string }) | undefined> {
  if (!baseline || (await machine.realFolder(cwd)) === undefined) return undefined
  const base = /^[0-9a-f]+$/.test(baseline.head ?? '')
    ? baseline.head!
    : await output(machine, cwd, ['hash-object', '-t', 'tree', '--stdin'])
  const untracked = (await dirtyLines(machine, cwd)).filter((line) => line.startsWith('??')).flatMap(pathsIn)
  const index = await output(machine, cwd, ['rev-parse', '--path-format=absolute', '--git-path', 'index'])
  const env = { GIT_INDEX_FILE: machine.join(artifactDir, `index-${randomUUID()}.tmp`) }
  try {
    if (await machine.stat(index)) await machine.copy(index, env.GIT_INDEX_FILE)
    // It fails for a nested repository without a commit, after adding all the rest.
    await git(machine, cwd, ['add', '--intent-to-add', '--ignore-errors', '--', ':/'], { env })
    const counts = await output(machine, cwd, [...DIFF, '--numstat', '-z', base], { env })
    const { stdout, truncated } = await git(machine, cwd, [...DIFF, base], { env, maxBytes })
    const patch = String(stdout)
    const lines = new Map(parsePatch(patch, []).map((file) => [file.path, file.lines]))
    const files = counts.matchAll(/(\d+|-)\t(\d+|-)\t([^\0]+)\0/g).map(([, added, removed, path]): ChangedFile => ({
      path: path!,
      added: Number(added) || 0,
      removed: Number(removed) || 0,
      dirtyAtStart: wasDirty(path!, baseline.dirty),
      untracked: untracked.includes(path!),
      lines: lines.get(path!) ?? [],
    }))
    return {
      files: files.toArray(),
      truncated,
      patch: truncated ? `${patch}\n[patch truncated at ${maxBytes} bytes]\n` : patch,
    }
  } finally {
    await machine.remove(env.GIT_INDEX_FILE)
  }
}

/** git quotes a path that has odd characters, with octal escapes for bytes. */
function unquoted(path: string): string {
  if (!path.startsWith('"')) return path
  const decoded = path.replace(/(?:\\[0-7]{3})+|\\./g, (escape) =>
    /\d/.test(escape)
      ? JSON.stringify(
          String(
            Buffer.from(
              escape
                .slice(1)
                .split('\\')
                .map((octal) => Number.parseInt(octal, 8)),
            ),
          ),
        ).slice(1, -1)
      : escape,
  )
  return string(parseJson(decoded)) ?? path
}

function pathsIn(statusLine: string): string[] {
  const paths = statusLine.replace(/^ ?\S{1,2} +/, '')
  return (/^.?[RC]/.test(statusLine.slice(0, 2)) ? paths.split(' -> ') : [paths]).map(unquoted)
}

function wasDirty(path: string, dirty: string[]): boolean {
  return dirty.flatMap(pathsIn).some((other) => other === path || (other.endsWith('/') && path.startsWith(other)))
}

export function parsePatch(patch: string, dirty: string[]): ChangedFile[] {
  return patch
    .split(/^diff --git /m)
    .slice(1)
    .map((chunk) => {
      const [names = '', ...rest] = chunk.split('\n')
      // Both names are the same but for a rename, where the line that follows has the new one.
      const renamed = rest.find((line) => line.startsWith('rename to '))?.slice('rename to '.length)
      const path =
        renamed === undefined ? unquoted(names.slice((names.length + 1) / 2)).slice('b/'.length) : unquoted(renamed)
      const firstHunk = rest.findIndex((line) => line.startsWith('@@'))
      const lines = rest.slice(firstHunk < 0 ? rest.length : firstHunk + 1).flatMap((line): DiffLine[] => {
        if (line.startsWith('@@')) return [{ sign: 'gap', text: '' }]
        return /^[ +-]/.test(line) ? [{ sign: line[0] as DiffLine['sign'], text: line.slice(1) }] : []
      })
      const count = (sign: string): number => lines.filter((line) => line.sign === sign).length
      return {
        path,
        added: count('+'),
        removed: count('-'),
        dirtyAtStart: wasDirty(path, dirty),
        untracked: false,
        lines,
      }
    })
}
