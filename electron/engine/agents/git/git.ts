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

class GitError extends Error {}

/** git in one folder, for the length of one operation. */
export interface Git {
  run(args: string[], options?: RunOptions): Promise<Ran>
  /** What it printed. If it fails, so does the operation. */
  output(args: string[], options?: RunOptions): Promise<string>
}

export async function inFolder<T>(
  machine: Machine,
  folder: string,
  operation: (git: Git) => Promise<T>,
): Promise<T | GitFailure> {
  const run: Git['run'] = (args, options) => machine.run(['git', '-C', folder, ...QUIETLY, ...args], options)
  const output: Git['output'] = async (args, options) => {
    const { status, stdout, stderr } = await run(args, options)
    if (status !== 0) throw new GitError(stderr.trim())
    return String(stdout).replace(/\n$/, '')
  }
  try {
    return await operation({ run, output })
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

export async function dirtyLines(git: Git): Promise<string[]> {
  return (await git.output(['status', '--porcelain', '--untracked-files=all'])).split('\n').filter(Boolean)
}
