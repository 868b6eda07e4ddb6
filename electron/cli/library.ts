import { existsSync } from 'node:fs'
import { dirname } from 'node:path'
import { costJson, costText, decimalsFor } from '#shared/cost.ts'
import type { Problem } from '#shared/errors.ts'
import { nameOfGroup } from '#shared/failure-groups.ts'
import type { PricedEntry, SessionEntry, TaskTranscript } from '#shared/library.ts'
import { can } from '#shared/origin.ts'
import type { SearchFilter } from '#shared/search.ts'
import type { Settings } from '#shared/settings.ts'
import { keptPath } from '../engine/agents/kept-path.ts'
import { Costs } from '../engine/library/costs.ts'
import type { Depth } from '../engine/library/entry.ts'
import { failureGroups, unendedIn } from '../engine/library/failures.ts'
import { isInScope, type Scope } from '../engine/library/filters.ts'
import { isDamagedIndex } from '../engine/library/index-file.ts'
import { Library } from '../engine/library/library.ts'
import { projectNamed } from '../engine/library/named.ts'
import { search } from '../engine/library/search.ts'
import { foundHomes, placesFrom } from '../engine/places.ts'
import { readSettings } from '../engine/settings/settings-file.ts'
import {
  columns,
  localTime,
  parseLimit,
  plural,
  printJson,
  printLines,
  printWarnings,
  type OutputOptions,
} from './output.ts'
import { datesOf, isNarrowed, type ScopeOptions } from './scope.ts'

const HIT_LIMIT = { default: 50, min: 0, max: 100_000 }

export type LibraryOptions = OutputOptions & ScopeOptions

/** Whoever has never started a task need not wait for the code of tasks. */
async function transcriptsOfTasks(settings: Settings): Promise<{ transcripts: TaskTranscript[]; problem?: Problem }> {
  if (!existsSync(dirname(keptPath(settings, 'stateFile')))) return { transcripts: [] }
  const { Fleet } = await import('../engine/agents/fleet.ts')
  return (await import('../engine/agents/task-transcripts.ts')).taskTranscripts(new Fleet(() => settings))
}

/** Brings the index up to date, and then asks it. */
export async function ask<T>(
  signal: AbortSignal,
  { json, quiet, depth, ...options }: LibraryOptions & { quiet?: boolean; depth?: Depth },
  query: (library: Library, settings: Settings, scope: Scope) => T | Promise<T>,
): Promise<T> {
  const dates = datesOf(options)
  const places = placesFrom(process.env)
  const settings = readSettings(places.data)
  const onWait = (): void =>
    printLines(json ? [] : ['Waiting for another DSH Companion to finish indexing…'], process.stderr)
  const { transcripts, problem } = await transcriptsOfTasks(settings.values)
  const tasks = () => Promise.resolve(transcripts)
  const library = new Library({ places, folders: settings.values.folders, tasks, onWait })
  try {
    await library.scan(undefined, signal)
    await library.update(signal, depth)
    if (!quiet) printWarnings([...(problem ? [problem] : []), ...library.status.problems], { json })
    const scope = {
      ...dates,
      project: options.project === undefined ? undefined : projectNamed(library.catalog, options.project),
    }
    try {
      return await query(library, settings.values, scope)
    } catch (error) {
      if (!isDamagedIndex(error)) throw error
      library.startOver()
      await library.update(signal, depth)
      return await query(library, settings.values, scope)
    }
  } finally {
    library.index.close()
  }
}

type Listed = PricedEntry & { state: 'running' | 'waiting' | undefined }

function stateOf({ problem: cause, damaged, inBackground, interrupted, ending = '', state }: Listed): string {
  if (cause) return 'unreadable'
  const words = [
    ending === 'open' ? (state ?? 'left open') : ending,
    inBackground > 0 && `${inBackground} with no end logged`,
    interrupted && ending !== 'interrupted' && 'was interrupted',
    damaged && 'damaged',
  ]
  return words.filter(Boolean).join(', ')
}

function kindText({ kind, origin }: SessionEntry): string {
  return 'agent' in origin ? `${origin.agent} ${origin.kind === 'task' ? 'task' : kind}` : kind
}

export async function listSessions(options: LibraryOptions, signal: AbortSignal): Promise<void> {
  const entries = await ask(signal, options, async (library, settings, scope): Promise<Listed[]> => {
    const found = library.catalog.newest().filter((entry) => isInScope(entry, scope))
    const open = found.filter((entry) => entry.ending === 'open' && can(entry, 'message'))
    const states = open.length > 0 ? await (await import('./at-work.ts')).statesOf(open, settings) : undefined
    const priced = await new Costs(library).priced(found, settings)
    return priced.map((entry) => ({ ...entry, state: states?.get(entry.key) }))
  })
  if (options.json) return printJson({ sessions: entries.map(listed) })
  if (entries.length === 0 && isNarrowed(options)) return printLines(['No session was active there and then.'])
  if (entries.length === 0)
    return printLines([`No sessions were found under ${foundHomes(placesFrom(process.env)).join(' or ')}.`])
  const decimals = decimalsFor(entries.map(({ cost }) => cost))
  const rows = entries.map((entry) => {
    const { lastAt, turns, failures, id = '', title = '', problem: cause } = entry
    return [
      localTime(lastAt),
      kindText(entry),
      turns,
      failures,
      costText(entry.cost, decimals),
      stateOf(entry),
      id,
      cause?.message ?? title,
    ]
  })
  const headings = ['Last active', 'Kind', 'Turns', 'Failures', 'Est. cost', 'Outcome', 'Session', 'Title']
  printLines(columns([headings, ...rows], (index) => headings[index] === 'Est. cost'))
}

function listed(entry: Listed): object {
  const { path, kind, turns, toolCalls, failedTools, processFailures, failures, tokens, interrupted, lastAt } = entry
  const { id = null, title = null, parentId = null, project = null, ending = null, problem: cause, origin } = entry
  return {
    id,
    title,
    path,
    kind,
    parentId,
    project,
    turns,
    toolCalls,
    failedTools,
    processFailures,
    failures,
    tokens,
    cost: costJson(entry.cost),
    outcome: ending,
    state: entry.state,
    inBackground: entry.inBackground,
    interrupted,
    lastActive: lastAt === undefined ? null : new Date(lastAt).toISOString(),
    imported: origin.kind === 'import',
    origin: origin.kind,
    agent: 'agent' in origin ? origin.agent : undefined,
    taskId: origin.kind === 'task' ? origin.taskId : undefined,
    findings: entry.findings.map((code) => ({ code })),
    error: cause && { code: cause.code, message: cause.message, fix: cause.fix },
  }
}

export async function searchSessions(
  text: string,
  options: LibraryOptions & Pick<SearchFilter, 'tool' | 'role' | 'failed'> & { limit?: string },
  signal: AbortSignal,
): Promise<void> {
  const limit = parseLimit(options.limit, HIT_LIMIT)
  const { tool, role, failed } = options
  const { hits, more } = await ask(signal, options, ({ index, catalog }, _settings, scope) =>
    search(index, catalog, text, { ...scope, tool, role, failed, limit }),
  )
  if (options.json) {
    const shown = hits.map(({ sessionId = null, title = null, path, position, seq, label, snippet }) => ({
      sessionId,
      title,
      path,
      position,
      seq,
      label,
      snippet,
    }))
    return printJson({ hits: shown, more })
  }
  const lines = [...Map.groupBy(hits, ({ key }) => key).values()].flatMap((group) => [
    `${group[0]!.title ?? 'Untitled'}  (${group[0]!.sessionId})`,
    ...columns(group.map(({ seq, label, snippet }) => [`  seq ${seq}`, label, snippet])),
    '',
  ])
  printLines([
    ...lines,
    more ? `The first ${plural(hits.length, 'hit')}. Raise --limit for more.` : `${plural(hits.length, 'hit')}.`,
  ])
}

export async function listFailures(
  options: LibraryOptions & { csv?: boolean; imports?: boolean },
  signal: AbortSignal,
): Promise<void> {
  const groups = await ask(signal, options, async ({ index, catalog }, settings, scope) => {
    const unended = unendedIn(index)
    // Most runs need neither DSH nor herdr, nor the code that talks to them.
    const atWork =
      unended.length > 0 ? await (await import('./at-work.ts')).stillAtWork(unended, catalog, settings) : []
    const found = failureGroups(index, catalog, { ...scope, atWork, imports: options.imports ?? false })
    return options.csv ? (await import('../engine/library/csv.ts')).failuresCsv(index, found) : found
  })
  if (typeof groups === 'string') return void process.stdout.write(groups)
  if (options.json) {
    const shown = groups.map(({ lastAt, ...group }) => ({
      ...group,
      lastSeen: lastAt === undefined ? null : new Date(lastAt).toISOString(),
    }))
    return printJson({ groups: shown })
  }
  const rows = groups.flatMap((group) => {
    const { count, sessions, passedLater, lastAt, tool, kind, subjects, subjectCount } = group
    const unlisted = subjectCount > subjects.length ? [`and ${subjectCount - subjects.length} more`] : []
    const members = subjectCount > 1 ? [...subjects, ...unlisted] : []
    return [
      [count, sessions, passedLater, localTime(lastAt), tool, kind, nameOfGroup(group)],
      ...members.map((member) => ['', '', '', '', '', '', `  ${member}`]),
    ]
  })
  printLines(
    rows.length === 0
      ? ['No failures.']
      : columns([['Count', 'Sessions', 'Passed later', 'Last seen', 'Tool', 'Kind', 'Cause'], ...rows]),
  )
}
