import { createHash } from 'node:crypto'
import { readdir, readFile, realpath, stat } from 'node:fs/promises'
import { join, relative } from 'node:path'
import { HERE } from '../machine.ts'
import { gitWith } from './git.ts'

/** The hooks of a checkout on this machine. Its worktrees share them and its settings, so an agent can change both. */

/** Where the usual managers of hooks keep them, or say what they run. */
const MANAGED =
  /(?:^|\/)(?:\.(?:husky|githooks|lefthook)\/|(?:\.pre-commit-config|\.?lefthook(?:-local)?|\.?simple-git-hooks|\.huskyrc|\.lintstagedrc|lint-staged\.config|\.overcommit)(?:\.\w+)?$)/

/** A digest of each hook by its path from the checkout, and of the folder that git looks in. */
export type HookDigests = Record<string, string>

export function hooksFolder(checkout: string): Promise<string> {
  return gitWith(HERE, ['-C', checkout]).output(['rev-parse', '--path-format=absolute', '--git-path', 'hooks'])
}

function pathFrom(checkout: string, path: string): string {
  return relative(checkout, path).replaceAll('\\', '/')
}

export async function hookDigests(checkout: string): Promise<HookDigests> {
  const folder = await hooksFolder(checkout)
  const digests: HookDigests = { 'core.hooksPath': pathFrom(checkout, folder) }
  for (const name of await readdir(folder).catch(() => [])) {
    // A link is known by the file that it leads to, which may be one of the repository's.
    const path = await realpath(join(folder, name)).catch(() => undefined)
    const stats = path === undefined ? undefined : await stat(path)
    if (!stats?.isFile() || name.includes('.')) continue
    const key = pathFrom(checkout, path!)
    digests[key] = createHash('sha256')
      .update(`${digests[key]} ${name} ${stats.mode & 0o100} `)
      .update(await readFile(path!).catch(() => ''))
      .digest('base64url')
      .slice(0, 16)
  }
  return digests
}

/** The hooks among the paths that a landing changes, and those that are no longer as they were. */
export function changedHooks(paths: string[], now: HookDigests, then: HookDigests = now): string[] {
  const folder = `${now['core.hooksPath']}/`
  const landed = paths.filter((path) => MANAGED.test(path) || path.startsWith(folder) || Object.hasOwn(now, path))
  return [...new Set([...landed, ...Object.keys({ ...then, ...now }).filter((key) => then[key] !== now[key])])]
}
