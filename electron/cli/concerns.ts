import { resolve } from 'node:path'
import { messageOfConcern } from '#shared/concern-words.ts'
import { isStanding, type Concern } from '#shared/concerns.ts'
import { costJson } from '#shared/cost.ts'
import { AppError, fail } from '#shared/errors.ts'
import type { SessionEntry } from '#shared/library.ts'
import { concerns as WORDS } from '#shared/locales/en/concerns.ts'
import { identityOf } from '../engine/library/copies.ts'
import { dismissedIn } from '../engine/library/dismissals.ts'
import { isInProject } from '../engine/library/filters.ts'
import type { Library } from '../engine/library/library.ts'
import { sessionInFile, sessionNamed } from '../engine/library/named.ts'
import { Log, type LogSource } from '../engine/log/log.ts'
import { zipContents } from '../engine/log/zip-logs.ts'
import { placesFrom } from '../engine/places.ts'
import { evidenceOf, type Evidence } from '../engine/views/concerns/evidence.ts'
import { withExtraCost } from '../engine/views/concerns/extra-cost.ts'
import { judge } from '../engine/views/concerns/judge.ts'
import { factsOf } from '../engine/views/facts.ts'
import { ask, type LibraryOptions } from './library.ts'
import { columns, plural, printJson, printLines } from './output.ts'
import { isFile } from './session-names.ts'

type Options = LibraryOptions & { imports?: boolean; all?: boolean }

interface Found {
  concern: Concern
  entry: SessionEntry
}

async function readOne(source: LogSource, signal: AbortSignal): Promise<{ entry: SessionEntry; evidence: Evidence }> {
  const log = await Log.open(source, { signal })
  try {
    await log.read({ settled: true, once: true, signal })
    const { path, entry = 0 } = source
    const origin = { kind: 'import', name: path, path } as const
    return { entry: { ...factsOf(log.session), key: `${path} ${entry}`, path, origin }, evidence: evidenceOf(log) }
  } finally {
    log.close()
  }
}

/** With the subagents under a session, at any depth. */
function withSubagents<T>(root: T, childrenOf: (parent: T) => T[]): T[] {
  const family = new Set([root])
  for (const member of family) for (const child of childrenOf(member)) family.add(child)
  return [...family]
}

/** Of files that the library does not have. They are judged together, since one may be another's subagent. */
async function inFiles(paths: string[], signal: AbortSignal): Promise<Found[]> {
  const logs: Awaited<ReturnType<typeof readOne>>[] = []
  for (const path of paths) {
    const entries = (await zipContents({ path }, signal))?.logs.map(({ index }) => index) ?? [undefined]
    for (const entry of entries) logs.push(await readOne({ path, entry }, signal))
  }
  const distinct = [...new Map(logs.map((log) => [identityOf(log.entry), log])).values()]
  const children = Map.groupBy(distinct, ({ entry }) => entry.kind === 'subagent' && entry.parentId)
  const dismissed = dismissedIn(placesFrom(process.env).data)
  return logs.flatMap((log) => {
    const subagents = withSubagents(log, ({ entry }) => children.get(entry.id ?? '') ?? []).slice(1)
    const { concerns } = judge(
      log.evidence,
      subagents.map(({ entry: { key, title }, evidence }) => ({ by: { key, title }, evidence })),
    )
    return concerns.map((concern) => ({
      concern: { ...concern, isDismissed: dismissed.has(concern.id) },
      entry: log.entry,
    }))
  })
}

async function ofNamed({ catalog, concerns }: Library, names: string[], signal: AbortSignal): Promise<Found[]> {
  const files: string[] = []
  const entries = names.flatMap((name) => {
    if (!isFile(name)) {
      const detail = `"${name}" is no file, and no session has it as its title or at the start of its id`
      return sessionNamed(catalog, name) ?? fail('usage', { detail })
    }
    const listed = sessionInFile(catalog, resolve(name))
    if (!listed) files.push(resolve(name))
    return listed ?? []
  })
  const unreadable = entries.find(({ problem }) => problem)?.problem
  if (unreadable) throw new AppError(unreadable)
  const subagentsOf = ({ key }: SessionEntry): SessionEntry[] =>
    catalog.childrenOf(key).filter(({ kind }) => kind === 'subagent')
  const listed = entries
    .flatMap((entry) => withSubagents(entry, subagentsOf))
    .flatMap((entry) => concerns.of(entry.key).concerns.map((concern) => ({ concern, entry })))
  return [...listed, ...(await inFiles(files, signal))]
}

function shown({ concern, entry }: Found): object {
  const { id, kind, turn = null, position, time, isLive, isSettled, isDismissed, proofs } = concern
  return {
    sessionId: entry.id ?? null,
    title: entry.title ?? null,
    path: entry.path,
    kind,
    turn,
    position,
    message: messageOfConcern(concern, WORDS),
    id,
    time: time === undefined ? null : new Date(time).toISOString(),
    live: isLive,
    settled: isSettled,
    dismissed: isDismissed,
    evidence: proofs.map(({ role, text, line, by }) => ({ role, text, line, subagent: by?.title })),
    extraCost: concern.kind === 'cache-break' && concern.extraCost ? costJson(concern.extraCost) : undefined,
  }
}

export async function listConcerns(names: string[], options: Options, signal: AbortSignal): Promise<void> {
  const { imports = false, all = false, json } = options
  const found = await ask(signal, options, async (library, settings, scope) => {
    const { from = -Infinity, to = Infinity, project } = scope
    const candidates =
      names.length > 0 ? await ofNamed(library, names, signal) : library.concerns.list({ ...scope, imports, all: true })
    const wanted = candidates.filter(
      ({ concern: { time = 0, isDismissed }, entry }) =>
        (all || !isDismissed) && time >= from && time < to && isInProject(entry, project),
    )
    const once = new Map(wanted.map((one) => [one.concern.id, one])).values()
    return Array.fromAsync(once, async ({ concern, entry }) => ({
      concern: await withExtraCost(concern, settings),
      entry,
    }))
  })
  const bySession = [...Map.groupBy(found, ({ entry }) => entry.key).values()].map((group) =>
    group.toSorted((a, b) => a.concern.rowId - b.concern.rowId),
  )
  if (json) return printJson({ concerns: bySession.flat().map(shown) })
  const line = ({ concern }: Found): string[] => {
    const state = isStanding(concern) ? '' : ` (${concern.isDismissed ? WORDS.dismissed : WORDS.settled})`
    return [`  turn ${concern.turn ?? '?'}`, concern.kind, messageOfConcern(concern, WORDS) + state]
  }
  printLines([
    ...bySession.flatMap((group) => {
      const { title = 'Untitled', id, path } = group[0]!.entry
      return [`${title}  (${id ?? path})`, ...columns(group.map(line)), '']
    }),
    found.length === 0
      ? 'No concerns.'
      : `${plural(found.length, 'concern')} in ${plural(bySession.length, 'session')}.`,
  ])
}
