import { fail } from '#shared/errors.ts'
import type { Machine } from '../machine.ts'
import type { Baseline } from '../task.ts'
import { dirtyLines, gitWith, inFolder, type Git, type GitFailure } from './git.ts'

async function headOf(git: Git): Promise<string | undefined> {
  const { status, stdout } = await git.run(['rev-parse', '--verify', 'HEAD'])
  return status === 0 ? String(stdout).trim() : undefined
}

const BRANCHES = 'refs/heads/'

export type Repository =
  /** `inside` is the folder's place in it. A detached `head` has no `branch`. */
  | { kind: 'repository'; repo: string; inside: string; head: string; branch: string | undefined }
  | { kind: 'no-commit' }
  | GitFailure

/** At a local branch, or else at what is checked out. */
export function repositoryOf(machine: Machine, folder: string, from?: string): Promise<Repository> {
  return inFolder(machine, folder, async (git): Promise<Repository> => {
    const repo = await git.output(['rev-parse', '--show-toplevel'])
    const ask = async (...args: string[]): Promise<string | undefined> =>
      String((await git.run(args)).stdout).trim() || undefined
    const head = from === undefined ? await headOf(git) : await ask('show-ref', '--verify', '--hash', BRANCHES + from)
    if (head === undefined) return { kind: 'no-commit' }
    const branch = from ?? (await ask('symbolic-ref', '--quiet', 'HEAD'))?.slice(BRANCHES.length)
    return { kind: 'repository', repo, inside: await git.output(['rev-parse', '--show-prefix']), head, branch }
  })
}

/** The local ones, those with the latest commits first. */
export async function branchesOf(machine: Machine, folder: string): Promise<string[]> {
  const args = ['for-each-ref', '--sort=-committerdate', '--format=%(refname:lstrip=2)', BRANCHES]
  const { stdout } = await gitWith(machine, ['-C', folder]).run(args)
  return String(stdout).split('\n').filter(Boolean)
}

/** What a shell or `env` exits with where git is not installed. */
const NOT_FOUND = 127

/** A repository that git cannot read is refused, since the agent would work in it without a snapshot. */
export async function baselineOf(
  machine: Machine,
  folder: string,
): Promise<{ kind: 'baseline'; baseline: Baseline } | { kind: 'no-repository' }> {
  const found = await inFolder(machine, folder, async (git) => {
    const inside = await git.run(['rev-parse', '--is-inside-work-tree'], { env: { LC_ALL: 'C' } })
    const hasNoGit = inside.notStarted === 'ENOENT' || inside.status === NOT_FOUND
    if (hasNoGit || String(inside.stdout).startsWith('false') || inside.stderr.includes('not a git repository'))
      return { kind: 'no-repository' } as const
    const dirty = await dirtyLines(git, { inSubmodules: false })
    return { kind: 'baseline', baseline: { head: await headOf(git), dirty } } as const
  })
  return found.kind === 'failed' ? fail('snapshot-failed', { detail: found.detail }) : found
}
