import { fail } from '#shared/errors.ts'
import type { Machine } from '../machine.ts'
import type { Ran, RunOptions } from '../run.ts'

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

/** git did not do it, for a reason that the operation does not expect. A machine that is out of reach throws instead. */
export interface GitFailure {
  kind: 'failed'
  detail: string
}

export class GitError extends Error {}

/** git in one folder, for the length of one operation. */
export interface Git {
  run(args: string[], options?: RunOptions): Promise<Ran>
  /** What it printed. If it fails, so does the operation. */
  output(args: string[], options?: RunOptions): Promise<string>
}

/** What git printed, one character for each byte. If it fails, so does the operation. */
export async function rawOutput(git: Pick<Git, 'run'>, args: string[], options?: RunOptions): Promise<string> {
  const { status, stdout, stderr, truncated } = await git.run(args, options)
  if (status !== 0 || truncated) throw new GitError(truncated ? 'there are too many files' : stderr.trim())
  return stdout.toString('latin1')
}

/** git with these arguments before each command. */
export function gitWith(machine: Pick<Machine, 'run'>, before: string[], env?: Record<string, string>): Git {
  const run: Git['run'] = (args, options) =>
    machine.run(['git', ...QUIETLY, ...before, ...args], { ...options, env: { ...env, ...options?.env } })
  const output: Git['output'] = async (args, options) =>
    Buffer.from(await rawOutput({ run }, args, options), 'latin1')
      .toString()
      .replace(/\n$/, '')
  return { run, output }
}

export async function inFolder<T>(
  machine: Machine,
  folder: string,
  operation: (git: Git) => Promise<T>,
): Promise<T | GitFailure> {
  try {
    return await operation(gitWith(machine, ['-C', folder]))
  } catch (error) {
    if (error instanceof GitError) return { kind: 'failed', detail: error.message }
    throw error
  }
}

/** For a caller that cannot go on after a failure. */
export function orFail<T extends { kind: string }>(outcome: T): Exclude<T, GitFailure> {
  if (outcome.kind === 'failed') fail('git-failed', { detail: (outcome as T & GitFailure).detail })
  return outcome as Exclude<T, GitFailure>
}

/**
 * For commands that compare files with the index. To do so git runs the repository's clean filters, and in a partial
 * clone it may fetch. With the filters off, a filtered file whose time has changed passes for modified.
 */
export async function withoutFilters(git: Git): Promise<RunOptions> {
  const { stdout } = await git.run(['config', '-z', '--name-only', '--get-regexp', '^filter\\.'])
  const keys = String(stdout).split('\0').filter(Boolean)
  const pairs = keys.flatMap((key, index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, ''],
  ])
  return { env: { ...Object.fromEntries(pairs), GIT_CONFIG_COUNT: String(keys.length), GIT_ALLOW_PROTOCOL: 'none' } }
}

/** git looks into a submodule with that one's own filters. */
export async function dirtyLines(git: Git, { inSubmodules = true } = {}): Promise<string[]> {
  const args = [
    'status',
    '--porcelain',
    '--untracked-files=all',
    ...(inSubmodules ? [] : ['--ignore-submodules=dirty']),
  ]
  return (await git.output(args, await withoutFilters(git))).split('\n').filter(Boolean)
}
