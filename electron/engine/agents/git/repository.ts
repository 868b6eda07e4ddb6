import type { Machine } from '../machine.ts'
import type { Baseline } from '../task.ts'
import { dirtyLines, inFolder, type Git, type GitFailure } from './git.ts'

async function headOf(git: Git): Promise<string | undefined> {
  const { status, stdout } = await git.run(['rev-parse', '--verify', 'HEAD'])
  return status === 0 ? String(stdout).trim() : undefined
}

export type Repository =
  /** `inside` is the folder's place in it. */
  { kind: 'repository'; repo: string; inside: string; head: string } | { kind: 'no-commit' } | GitFailure

export function repositoryOf(machine: Machine, folder: string): Promise<Repository> {
  return inFolder(machine, folder, async (git): Promise<Repository> => {
    const repo = await git.output(['rev-parse', '--show-toplevel'])
    const head = await headOf(git)
    if (head === undefined) return { kind: 'no-commit' }
    return { kind: 'repository', repo, inside: await git.output(['rev-parse', '--show-prefix']), head }
  })
}

export function baselineOf(
  machine: Machine,
  folder: string,
): Promise<{ kind: 'baseline'; baseline: Baseline } | GitFailure> {
  return inFolder(machine, folder, async (git) => {
    const dirty = await dirtyLines(git, { inSubmodules: false })
    return { kind: 'baseline', baseline: { head: await headOf(git), dirty } }
  })
}
