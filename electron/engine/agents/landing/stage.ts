import { randomUUID } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { fail } from '#shared/errors.ts'
import { withoutEscapes } from '#shared/text.ts'
import { runInShell } from '../commands/shell.ts'
import type { Git } from '../git/git.ts'
import { HERE } from '../machine.ts'
import { commonFolder, differences, gitIn, gitPath, pathsOf, refuseAny, SLOW } from './repository.ts'

const OUTPUT_CHARS = 4000

export interface Draft {
  tree: string
  parents: string[]
  message: string
  /** The branch that its hooks find checked out. Without one, they find the first parent. */
  branch: string | undefined
  /** What checks it first. */
  hook: 'pre-commit' | 'pre-merge-commit'
}

/**
 * A worktree's files with a HEAD and an index of our own. Commits are made here, hooks and all, and no ref moves, so a
 * failure or a kill leaves nothing to take back. The worktree has what its set-up installed, which hooks often need.
 */
export class Stage {
  readonly git: Git
  readonly #worktree: string
  readonly #folder: string

  constructor(worktree: string, folder: string) {
    this.#worktree = worktree
    this.#folder = folder
    this.git = gitIn(worktree, { GIT_DIR: folder, GIT_WORK_TREE: worktree })
  }

  async #runHook(hooks: string, signal: AbortSignal | undefined, name: string, ...args: string[]): Promise<void> {
    const place = ['--git-dir', this.#folder, '--work-tree', this.#worktree, '-c', `core.hooksPath=${hooks}`]
    const timeout = AbortSignal.timeout(SLOW.timeoutMs)
    let output = ''
    const argv = ['git', ...place, 'hook', 'run', '--ignore-missing', name, '--', ...args]
    const status = await runInShell(HERE, this.#worktree, argv, {
      env: { GIT_INDEX_FILE: join(this.#folder, 'index'), GIT_EDITOR: ':' },
      onOutput: (text) => (output = (output + text).slice(-OUTPUT_CHARS)),
      signal: AbortSignal.any([timeout, ...(signal ? [signal] : [])]),
    })
    signal?.throwIfAborted()
    if (timeout.aborted) fail('hook-timeout', { name, max: SLOW.timeoutMs / 60_000 })
    if (status !== 0) fail('hook-failed', { name, detail: withoutEscapes(output).trim() || `exit ${status}` })
  }

  /** As `git commit` would, with the hooks in that folder. A hook may change the message, but not what is committed. */
  async commit({ tree, parents, message, branch, hook }: Draft, hooks: string, signal?: AbortSignal): Promise<string> {
    const { git } = this
    await git.output(
      branch ? ['symbolic-ref', 'HEAD', `refs/heads/${branch}`] : ['update-ref', '--no-deref', 'HEAD', parents[0]!],
    )
    await git.output(['read-tree', '--reset', tree])
    await git.run(['update-index', '-q', '--refresh'], SLOW)
    const file = join(this.#folder, 'COMMIT_EDITMSG')
    await HERE.write(file, `${message.trim()}\n`)
    await this.#runHook(hooks, signal, hook)
    await this.#runHook(hooks, signal, 'prepare-commit-msg', file, hook === 'pre-commit' ? 'message' : 'merge')
    await this.#runHook(hooks, signal, 'commit-msg', file)
    refuseAny('hook-rewrote', pathsOf(await differences(git, tree, await git.output(['write-tree']))))
    return commitOf(git, tree, parents, await git.output(['stripspace'], { input: await readFile(file) }))
  }
}

/** By the user, and signed if their commits are. */
export async function commitOf(git: Git, tree: string, parents: string[], message: string): Promise<string> {
  if (message.trim() === '') fail('no-message')
  const signs = await git.output(['config', '--type=bool', '--default=false', 'commit.gpgSign'])
  const flags = [...(signs === 'true' ? ['-S'] : []), ...parents.flatMap((parent) => ['-p', parent])]
  return git.output(['commit-tree', ...flags, tree], { input: `${message.trim()}\n` })
}

/** It lies in the worktree's own git folder, so settings that depend on that path hold, and what a kill leaves goes with it. */
export async function withStage<T>(worktree: string, work: (stage: Stage) => Promise<T>): Promise<T> {
  const git = gitIn(worktree)
  const folder = await gitPath(git, `landing-${randomUUID()}`)
  try {
    const common = await commonFolder(git)
    const head = await git.output(['rev-parse', '--verify', 'HEAD'])
    await HERE.write(join(folder, 'commondir'), `${common}\n`)
    await HERE.write(join(folder, 'HEAD'), `${head}\n`)
    // A repository may keep its refs in tables, and HEAD among them.
    await HERE.write(join(folder, 'reftable', 'tables.list'), '')
    for (const name of ['index', 'config.worktree']) {
      const own = await gitPath(git, name)
      if (await HERE.stat(own)) await HERE.copy(own, join(folder, name))
    }
    const stage = new Stage(worktree, folder)
    await stage.git.output(['update-ref', '--no-deref', 'HEAD', head])
    return await work(stage)
  } finally {
    await HERE.remove(folder)
  }
}
