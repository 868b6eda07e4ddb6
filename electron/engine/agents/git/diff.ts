import { randomUUID } from 'node:crypto'
import type { Changes, FileDiff } from '#shared/agents.ts'
import type { Machine } from '../machine.ts'
import type { Task } from '../task.ts'
import { dirtyLines, inFolder, type GitFailure } from './git.ts'
import { parsePatch, dirtyTest, pathsIn } from './patch.ts'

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

export type Diff =
  | { kind: 'diff'; changes: Changes; patch: string }
  | { kind: 'no-baseline' | 'folder-gone' }
  | GitFailure

/** All that differs from the baseline: committed, staged, changed or new. The repository's own index is not touched. */
export async function diffOf(machine: Machine, { cwd, artifactDir, baseline }: Task, maxBytes: number): Promise<Diff> {
  if (!baseline) return { kind: 'no-baseline' }
  if ((await machine.realFolder(cwd)) === undefined) return { kind: 'folder-gone' }
  return inFolder(machine, cwd, async (git): Promise<Diff> => {
    const base = /^[0-9a-f]+$/.test(baseline.head ?? '')
      ? baseline.head!
      : await git.output(['hash-object', '-t', 'tree', '--stdin'])
    const untracked = (await dirtyLines(git)).filter((line) => line.startsWith('??')).flatMap(pathsIn)
    const index = await git.output(['rev-parse', '--path-format=absolute', '--git-path', 'index'])
    const env = { GIT_INDEX_FILE: machine.join(artifactDir, `index-${randomUUID()}.tmp`) }
    try {
      if (await machine.stat(index)) await machine.copy(index, env.GIT_INDEX_FILE)
      // It fails for a nested repository without a commit, after adding all the rest.
      await git.run(['add', '--intent-to-add', '--ignore-errors', '--', ':/'], { env })
      const counts = await git.output([...DIFF, '--numstat', '-z', base], { env })
      const { stdout, truncated } = await git.run([...DIFF, base], { env, maxBytes })
      const patch = String(stdout)
      const lines = new Map(parsePatch(patch, []).map((file) => [file.path, file.lines]))
      const files = counts.matchAll(/(\d+|-)\t(\d+|-)\t([^\0]+)\0/g).map(([, added, removed, path]): FileDiff => ({
        path: path!,
        change: 'changed',
        added: Number(added) || 0,
        removed: Number(removed) || 0,
        dirtyAtStart: dirtyTest(baseline.dirty)(path!),
        untracked: untracked.includes(path!),
        lines: lines.get(path!) ?? [],
      }))
      return {
        kind: 'diff',
        changes: { files: files.toArray(), truncated },
        patch: truncated ? `${patch}\n[patch truncated at ${maxBytes} bytes]\n` : patch,
      }
    } finally {
      await machine.remove(env.GIT_INDEX_FILE)
    }
  })
}
