import { randomUUID } from 'node:crypto'
import { constants } from 'node:fs'
import { appendFile } from 'node:fs/promises'
import { join, posix } from 'node:path'
import { standing, type Restored, type RestoreRequest } from '#shared/changes.ts'
import { fail } from '#shared/errors.ts'
import { parseJson } from '../../json.ts'
import { withLock } from '../../lock.ts'
import { privateFolder } from '../../places.ts'
import type { Fleet } from '../fleet.ts'
import { HERE, readText, type Entry, type RawPath } from '../machine.ts'
import { isInRound, nameOf, type Task } from '../task.ts'
import { joinEdits, type ReadRound } from './edits.ts'
import { overwrittenIn } from './overwritten.ts'
import { readRounds, sharesFolder } from './rounds.ts'
import { foldersOf, isKind } from './snapshot.ts'
import { isSame, rawPath, records, shownPath, STORE_VERSION, withStore, type Store, type Version } from './store.ts'

const RESTORES_FILE = 'restores.ndjson'
/** The line for the file that is being written. It joins the others once the file is. */
const PENDING_FILE = 'restoring.json'

/** A state to put a file in. Without a version, the file is absent. */
interface FileState {
  rawPath: RawPath
  version?: Version
  /** Where others may not read it. */
  permissions?: number
}

interface StoredRestore extends Restored {
  formatVersion: number
  replaced: FileState
}

export async function restoresOf(fleet: Fleet, task: Task): Promise<StoredRestore[]> {
  const text = (await readText(HERE, join(fleet.localFolder(task), RESTORES_FILE)))?.text ?? ''
  return text.split('\n').flatMap((line) => (parseJson(line) as StoredRestore | undefined) ?? [])
}

type Planned = FileState & RestoreRequest

/** Finds, for a request, the state of its file at the start of a round. */
async function planner(store: Store, rounds: ReadRound[]): Promise<(request: RestoreRequest) => Planned> {
  const overwritten = Map.groupBy(await overwrittenIn(store, rounds), ({ path }) => path)
  const chains = await joinEdits(rounds)
  const names = new Map([...chains.keys()].map((path) => [shownPath(path), path]))
  return (request) => {
    const { path, staged } = request
    const raw = names.get(path) ?? rawPath(path)
    const lost = overwritten.get(path)?.findLast((work) => !work.staged === !staged)
    const round = request.round ?? lost?.round ?? chains.get(raw)?.at(-1)?.round
    const { start, edits } = rounds.find(({ number }) => number === round) ?? {}
    const edit = edits?.get(raw)
    const version = staged ? start?.uncommitted.get(raw)?.staged : edit?.before
    if (staged ? !version : !edit) fail('not-changed', { name: path })
    if (!start || (staged ? lost?.canRestore === false : edit?.notKept?.before)) fail('not-kept', { name: path })
    return { path, staged, round, rawPath: raw, version, permissions: start.private.get(raw) }
  }
}

function undoing({ path }: RestoreRequest, restores: StoredRestore[]): Planned {
  return { path, undo: true, ...(standing(restores, path).at(-1) ?? fail('nothing-to-undo', { name: path })).replaced }
}

/** git would remove whatever is in a file's way, and only the file itself is kept. */
async function present({ machine, root }: Store, { path, rawPath: raw }: Planned): Promise<Entry | undefined> {
  const entries = await machine.entries(root, [raw, ...foldersOf(raw)])
  for (const [found, entry] of entries) {
    const isExpected =
      found === raw ? isKind(entry, constants.S_IFREG, constants.S_IFLNK) : isKind(entry, constants.S_IFDIR)
    if (!isExpected) fail('restore-blocked', { name: path, detail: shownPath(found) })
  }
  return entries.get(raw)
}

/** Puts the file in the store. `env` selects an index that has only it. */
async function read(store: Store, raw: RawPath): Promise<{ found: Version; env: Record<string, string> }> {
  const env = await store.indexOf([])
  await store.inRoot(['update-index', '--add', '-z', '--stdin'], `${raw}\0`, env)
  const [mode, id] = records(await store.raw(['ls-files', '--stage', '-z'], '', env))[0]!.split(' ')
  return { found: { mode: mode!, id: id! }, env }
}

/** Keeps the file in the store, and a plain copy in `folder`. */
async function keep(store: Store, task: Task, { rawPath: raw, version }: Planned, folder: string): Promise<Version> {
  const { found, env } = await read(store, raw)
  if (isSame(found, version)) return found
  await store.pin(task.taskId, found.id)
  await store.raw(['checkout-index', '--all', `--prefix=${folder}/`], '', env)
  return found
}

/** A process that died just after it had written a file has left that restore unrecorded, and so past undoing. */
async function recordPending(store: Store, pendingPath: string, log: string): Promise<void> {
  const text = (await readText(HERE, pendingPath))?.text
  if (text === undefined) return
  const { file, line } = JSON.parse(text) as { file: Planned; line: string }
  const entry = (await store.machine.entries(store.root, [file.rawPath])).get(file.rawPath)
  const found = entry && (await read(store, file.rawPath).catch(() => undefined))?.found
  const isWritten = isSame(found, file.version) && (found !== undefined || !entry)
  if (isWritten && !(await readText(HERE, log))?.text.endsWith(line)) await appendFile(log, line)
  await HERE.remove(pendingPath)
}

/** Puts files back as they were before the agent changed them. It writes only those files, never git's index. */
export function restore(fleet: Fleet, task: Task, requests: RestoreRequest[]): Promise<Restored[]> {
  // Two at once would each take the other's file for what they replace, and an undo would then put back nothing.
  return withLock(join(privateFolder(fleet.localFolder(task)), 'restores.lock'), () => putBack(fleet, task, requests))
}

/** What is restored under any agent would count as its change, and it could overwrite that without a word. */
async function checkNobodyAtWork(fleet: Fleet, task: Task): Promise<void> {
  const atWork = [task, ...(await fleet.state.tasks()).filter((other) => sharesFolder(task, other))].find(isInRound)
  if (atWork) fail('restore-at-work', { name: nameOf(atWork) })
}

async function putBack(fleet: Fleet, task: Task, requests: RestoreRequest[]): Promise<Restored[]> {
  await checkNobodyAtWork(fleet, task)
  const machine = fleet.machine(task.machine)
  const snapshots = task.snapshots ?? fail('not-kept', { name: requests[0]?.path ?? '' })
  if ((await machine.realFolder(snapshots.root)) === undefined) fail('no-such-folder', { name: snapshots.root })
  const log = join(fleet.localFolder(task), RESTORES_FILE)
  const pending = join(fleet.localFolder(task), PENDING_FILE)
  if ((await restoresOf(fleet, task)).some(({ formatVersion }) => formatVersion > STORE_VERSION))
    fail('newer-data', { name: log })

  return withStore(machine, snapshots, { keeps: true }, async (store) => {
    await recordPending(store, pending, log)
    const earlier = await restoresOf(fleet, task)
    const plan = await planner(store, await readRounds(store, task, snapshots))
    const once = new Map(requests.map((request) => [posix.normalize(request.path), request]))
    const planned = Array.from(once, ([path, how]) => (how.undo ? undoing({ path }, earlier) : plan({ ...how, path })))
    // All that can refuse does so before any file is written.
    for (const file of planned) await present(store, file)
    const stamp = `${new Date().toISOString().replace(/\D/g, '').slice(0, 14)}-${randomUUID().slice(0, 4)}`
    const folder = machine.join(task.artifactDir, 'replaced', stamp)
    const done: Restored[] = []
    for (const file of planned) {
      const { rawPath: raw, version, permissions, ...request } = file
      const entry = await present(store, file)
      const found = entry && (await keep(store, task, file, folder))
      const isAlready = isSame(found, version)
      const restored = { ...request, keptPath: found && !isAlready ? machine.join(folder, file.path) : undefined }
      const narrow = entry && (entry.mode & 0o004) === 0 ? entry.mode & 0o777 : undefined
      const replaced = { rawPath: raw, version: found, permissions: narrow }
      done.push(restored)
      // Asked twice, the second time must not hide what the first replaced.
      const last = earlier.findLast(({ path }) => path === file.path)
      if (isAlready && !file.undo && last && !last.undo && last.round === file.round) continue
      const line = `${JSON.stringify({ formatVersion: STORE_VERSION, ...restored, replaced } satisfies StoredRestore)}\n`
      await HERE.write(pending, JSON.stringify({ file, line }))
      const target = machine.join(snapshots.root, file.path)
      if (version && !isAlready)
        await store.inRoot(['checkout-index', '--all', '--force'], '', await store.indexOf([[raw, version]]))
      if (!version) await machine.remove(target)
      if (version && version.mode !== '120000' && permissions !== undefined) await machine.chmod(target, permissions)
      await appendFile(log, line)
      await HERE.remove(pending)
    }
    fleet.state.audit('restore', { taskId: task.taskId, files: done.length })
    return done
  })
}
