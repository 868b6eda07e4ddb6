import { createHash, randomUUID } from 'node:crypto'
import { fail } from '#shared/errors.ts'
import { Pacer } from '../../log/pacer.ts'
import { GitError, gitWith, rawOutput, type Git } from '../git/git.ts'
import type { Machine, RawPath } from '../machine.ts'
import type { Snapshots } from '../task.ts'

/** A version of a file in the store. */
export interface Version {
  mode: string
  id: string
}

export const STORE_VERSION = 1

/** The store takes bytes as they are, whatever the folder's `.gitattributes` say. */
const ATTRIBUTES = '* -text -eol -filter -ident -working-tree-encoding !diff\n'
const OWN_CONFIG = { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1', LC_ALL: 'C' }
const SETTINGS = ['core.bare=false', 'core.hooksPath=/dev/null', 'core.longpaths=true'].flatMap((pair) => ['-c', pair])
/** The first snapshot of a repository compresses all of it. */
const SLOW_MS = 10 * 60_000

/** Three folders take turns, so that what a killed process left can be removed without asking whose it is. */
export function scratchOfDay(daysAgo: number): string {
  return `scratch-${(Math.floor(Date.now() / 86_400_000) - daysAgo) % 3}`
}

export function shownPath(path: RawPath): string {
  return Buffer.from(path, 'latin1').toString()
}

export function rawPath(path: string): RawPath {
  return Buffer.from(path).toString('latin1')
}

export function records(output: string): string[] {
  return output.split('\0').slice(0, -1)
}

export function isSame(a: Version | undefined, b: Version | undefined): boolean {
  return a?.id === b?.id && a?.mode === b?.mode
}

/** A loop over as many items as a folder has files, during which the thread still answers. */
export async function paced<T>(items: Iterable<T>, visit: (item: T) => unknown): Promise<void> {
  const pacer = new Pacer()
  for (const item of items) {
    visit(item)
    if (pacer.isDue) await pacer.pause()
  }
}

/** The tasks of a repository share a store, worktrees included, so that a file is kept once. */
export function storePath(machine: Machine, artifactDir: string, repository: string): string {
  const name = createHash('sha256').update(repository).digest('hex').slice(0, 16)
  return machine.join(artifactDir, '..', 'snapshots', `${name}.v${STORE_VERSION}.git`)
}

export async function makeStore(machine: Machine, path: string, hash: string): Promise<void> {
  const attributes = machine.join(path, 'info', 'attributes')
  if ((await machine.stat(attributes))?.size === ATTRIBUTES.length) return
  // This makes the folder private. Tasks that start together meet in `init`, where all but one may find a lock.
  await machine.write(machine.join(path, 'description'), "Snapshots of agents' folders, kept by DSH Companion.\n")
  const git = gitWith(machine, [], OWN_CONFIG)
  const init = ['init', '--quiet', '--bare', '--template=', `--object-format=${hash}`, path]
  for (let tries = 0; tries < 5; tries++) if ((await git.run(init)).status === 0) break
  await git.output(['--git-dir', path, 'rev-parse', '--git-dir'])
  await machine.write(attributes, ATTRIBUTES)
}

/** A git repository of our own, on the task's machine. It shares no object, index or setting with the user's. */
export class Store {
  readonly machine: Machine
  readonly path: string
  readonly root: string
  /** This operation's own folder, removed at its end. */
  readonly scratch: string
  readonly git: Git

  constructor(machine: Machine, { store, root }: Snapshots, keeps: boolean) {
    this.machine = machine
    this.path = store
    this.root = root
    this.scratch = machine.join(store, scratchOfDay(0), randomUUID())
    const passing = {
      GIT_OBJECT_DIRECTORY: machine.join(this.scratch, 'objects'),
      GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(machine.join(store, 'objects')),
    }
    this.git = gitWith(machine, ['-C', store, '--git-dir', store, '--work-tree', this.scratch, ...SETTINGS], {
      ...OWN_CONFIG,
      GIT_INDEX_FILE: machine.join(this.scratch, 'index'),
      ...(!keeps && passing),
    })
  }

  /** Input and output have one character for each byte. */
  raw(args: string[], input = '', env?: Record<string, string>): Promise<string> {
    const bytes = Buffer.from(input, 'latin1')
    return rawOutput(this.git, args, { input: bytes, env, timeoutMs: SLOW_MS, maxBytes: 256 * 1024 * 1024 })
  }

  /** Runs a command on the task's files. */
  inRoot(args: string[], input = '', env?: Record<string, string>): Promise<string> {
    return this.raw(['-C', this.root, '--work-tree', this.root, ...args], input, env)
  }

  /** Makes an index of these files, and gives the environment that selects it. */
  async indexOf(files: [RawPath, Version][]): Promise<Record<string, string>> {
    const env = { GIT_INDEX_FILE: this.machine.join(this.scratch, randomUUID()) }
    // git inserts into an array, which is quick only at its end.
    const lines = files
      .toSorted(([a], [b]) => (a < b ? -1 : 1))
      .map(([path, { mode, id }]) => `${mode} ${id}\t${path}\0`)
    await this.raw(['update-index', '-z', '--index-info'], lines.join(''), env)
    return env
  }

  async treeOf(files: [RawPath, Version][]): Promise<string> {
    const tree = files.length > 0 ? this.raw(['write-tree'], '', await this.indexOf(files)) : this.raw(['mktree'])
    return (await tree).trim()
  }

  async filesOf(tree: string): Promise<Map<RawPath, Version>> {
    const files = new Map<RawPath, Version>()
    await paced(records(await this.raw(['ls-tree', '-r', '-z', tree])), (record) => {
      const tab = record.indexOf('\t')
      const [mode, , id] = record.slice(0, tab).split(' ')
      files.set(record.slice(tab + 1), { mode: mode!, id: id! })
    })
    return files
  }

  /** Of those that are there. */
  async sizesOf(ids: string[], env?: Record<string, string>): Promise<Map<string, number>> {
    if (ids.length === 0) return new Map()
    const found = await this.raw(['cat-file', '--batch-check', '--buffer'], `${ids.join('\n')}\n`, env)
    return new Map(found.matchAll(/^(\w+) blob (\d+)$/gm).map(([, id, size]) => [id!, Number(size)]))
  }

  async contentsOf(ids: string[]): Promise<Map<string, string>> {
    const output = await this.raw(['cat-file', '--batch', '--buffer'], ids.map((id) => `${id}\n`).join(''))
    const contents = new Map<string, string>()
    for (let at = 0; at < output.length;) {
      const start = output.indexOf('\n', at) + 1
      const [id, , size] = output.slice(at, start - 1).split(' ')
      if (size !== undefined) contents.set(id!, output.slice(start, start + Number(size)))
      at = size === undefined ? start : start + Number(size) + 1
    }
    return contents
  }

  /** Keeps an object until the task's snapshots are deleted. */
  async pin(taskId: string, id: string): Promise<void> {
    await this.raw(['-c', 'core.filesRefLockTimeout=5000', 'update-ref', `${refsOf(taskId)}/${id}`, id])
  }
}

export function refsOf(taskId: string): string {
  return `refs/tasks/${taskId}`
}

export function snapshotFailed(error: unknown): never {
  throw error instanceof GitError ? fail('snapshot-failed', { detail: error.message }) : error
}

/** Unless it `keeps`, the objects that the operation makes go with it: a look at an agent at work leaves nothing. */
export async function withStore<T>(
  machine: Machine,
  snapshots: Snapshots,
  { keeps }: { keeps: boolean },
  operation: (store: Store) => Promise<T>,
): Promise<T> {
  if (snapshots.isDeleted) fail('snapshots-deleted')
  const store = new Store(machine, snapshots, keeps)
  await machine.write(machine.join(store.scratch, 'objects', 'pack', 'empty'), '')
  return operation(store)
    .catch(snapshotFailed)
    .finally(() => machine.remove(store.scratch))
}
