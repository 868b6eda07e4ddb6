import { fail, type Reason } from '#shared/errors.ts'
import { records, shownPath } from '../changes/store.ts'
import { gitWith, rawOutput, type Git } from '../git/git.ts'
import { HERE, type RawPath } from '../machine.ts'

/** What the steps of a landing all ask of the user's repository. */

const NAMED_PATHS = 30
/** For hooks, filters and the files of a large change. */
export const SLOW = { timeoutMs: 30 * 60_000 }

/** With the user's filters and merge drivers, as their own commands have, but without hooks: those are run by name. */
export function gitIn(folder: string, env?: Record<string, string>): Git {
  return gitWith(HERE, ['-C', folder, '-c', 'core.hooksPath=/dev/null'], env)
}

export function gitPath(git: Git, name: string): Promise<string> {
  return git.output(['rev-parse', '--path-format=absolute', '--git-path', name])
}

/** The git folder that all worktrees share. */
export function commonFolder(git: Git): Promise<string> {
  return git.output(['rev-parse', '--path-format=absolute', '--git-common-dir'])
}

/** The input and the output are records that end in a NUL, one character for each byte. */
export async function listOf(git: Git, args: string[], input: RawPath[] = []): Promise<string[]> {
  const bytes = Buffer.from(input.map((record) => `${record}\0`).join(''), 'latin1')
  return records(await rawOutput(git, args, { input: bytes, ...SLOW }))
}

export async function tipOf(git: Git, branch: string): Promise<string | undefined> {
  return String((await git.run(['show-ref', '--verify', '--hash', `refs/heads/${branch}`])).stdout).trim() || undefined
}

export async function contains(git: Git, tip: string, commit: string): Promise<boolean> {
  return (await git.run(['merge-base', '--is-ancestor', commit, tip])).status === 0
}

/** A path in two trees, each side as `MODE ID`, which is all zeros where it is missing. */
export interface Difference {
  path: RawPath
  from: string
  to: string
}

export function isMissing(side: string): boolean {
  return side.startsWith('000000')
}

export function isSubmodule(side: string): boolean {
  return side.startsWith('160000')
}

export async function differences(git: Git, from: string, to: string): Promise<Difference[]> {
  const fields = await listOf(git, ['diff-tree', '-r', '-z', '--no-renames', '--ignore-submodules=none', from, to])
  return Array.from({ length: fields.length / 2 }, (_, at) => {
    const [fromMode, toMode, fromId, toId] = fields[at * 2]!.slice(1).split(' ')
    return { path: fields[at * 2 + 1]!, from: `${fromMode} ${fromId}`, to: `${toMode} ${toId}` }
  })
}

export function pathsOf(items: { path: string }[]): string[] {
  return items.map(({ path }) => path)
}

export function named(paths: string[]): string {
  return (
    paths.slice(0, NAMED_PATHS).join(', ') + (paths.length > NAMED_PATHS ? ` (+${paths.length - NAMED_PATHS})` : '')
  )
}

/** Refuses, with their names, if there are any. */
export function refuseAny(reason: Reason, paths: RawPath[], name?: string): void {
  if (paths.length > 0) fail(reason, { name, detail: named([...new Set(paths)].toSorted().map(shownPath)) })
}
