import { z } from 'zod'
import { shortened } from '../messaging/policy.ts'
import { findSession } from '../library/discovery.ts'
import { isRecordedFork } from '../library/forks.ts'
import { Log } from '../log/log.ts'
import { sourcesOfTitle } from '../share/sources.ts'
import { titleOf } from '../views/facts.ts'
import { rootsOf } from '../places.ts'
import { maskExcerpt } from '../secrets/mask.ts'
import type { ListedSession } from './contract.ts'
import { clamp, tool, type Call } from './tool.ts'

const TITLE_CHARS = 120
/** Of the sessions whose title DSH has not cached, this many of the newest are read for a query. */
const TITLES_READ = 100

interface Names {
  title: string | undefined
  /** Of its workflows' members, by id. Their own logs do not have them. */
  memberLabels: Map<string, string>
}

const known = new Map<string, Names & { stamp: string }>()

async function readNames(id: string, { places, fleet, signal }: Call): Promise<Names | undefined> {
  const found = findSession(rootsOf(places, fleet.settings.folders), id)
  if (!found || known.get(id)?.stamp === found.stamp) return known.get(id)
  const log = await Log.open(found.source, { signal })
  try {
    await log.read({ signal, settled: false })
    const title = maskExcerpt(titleOf(log.session) ?? '', sourcesOfTitle(log)) || undefined
    known.set(id, { stamp: found.stamp, title, memberLabels: log.session.background.memberLabels })
    return known.get(id)
  } finally {
    log.close()
  }
}

async function fillTitles(sessions: ListedSession[], call: Call): Promise<void> {
  const namesOf = async (id: string): Promise<Names | undefined> => {
    const names = await readNames(id, call).catch(() => undefined)
    call.signal.throwIfAborted()
    return names
  }
  const families = Map.groupBy(sessions, ({ origin, parentId }) => (origin === 'subagent' ? parentId : undefined))
  for (const [parentId, children] of families.entries().take(TITLES_READ)) {
    const labels = parentId === undefined ? undefined : (await namesOf(parentId))?.memberLabels
    for (const child of children.filter(({ id }) => labels?.has(id)))
      child.title = maskExcerpt(labels!.get(child.id)!, [])
  }
  for (const session of sessions.filter(({ title }) => title === undefined).slice(0, TITLES_READ))
    session.title = (await namesOf(session.id))?.title
}

function lineOf({ id, live, origin, parentId, cwd, preset, title }: ListedSession, { caller, places }: Call): string {
  const isFork = parentId !== undefined || isRecordedFork(places.data, id)
  const parts = [
    id,
    live ? 'live' : 'cold',
    origin === 'subagent' ? 'subagent, not messageable' : isFork ? 'fork' : 'top-level',
    cwd && `cwd=${shortened(cwd, 1000)}`,
    preset && `preset=${shortened(preset, TITLE_CHARS)}`,
    title && JSON.stringify(shortened(title, TITLE_CHARS)),
    id === caller.sessionId && 'this session',
  ]
  return `- ${parts.filter(Boolean).join(' | ')}`
}

export const SESSIONS_LIST = tool(
  'sessions_list',
  'List DSH sessions, newest first.',
  {
    query: z.string().optional().describe('Part of an id, title or folder.'),
    scope: z.enum(['top-level', 'subagents', 'all']).default('top-level'),
    live_only: z.boolean().default(false),
    limit: z.number().optional(),
  },
  async ({ query = '', scope, live_only: liveOnly, limit = Infinity }, call) => {
    const { sessionId: callerId } = call.caller
    const wanted = query.trim().toLowerCase()
    // Masked before they are searched, or queries could spell a secret out.
    const all = (await call.dsh.sessions(true)).map((one) => ({
      ...one,
      title: one.title && maskExcerpt(one.title, []),
    }))
    const inScope = all
      .filter(
        ({ origin, live }) =>
          (scope === 'all' || (scope === 'subagents') === (origin === 'subagent')) && (live || !liveOnly),
      )
      .toSorted((a, b) => Number(a.id === callerId) - Number(b.id === callerId) || b.createdAt - a.createdAt)
    if (wanted) await fillTitles(inScope, call)
    const matching = inScope.filter(({ id, title, cwd, preset }) =>
      [id, title, cwd, preset].some((text) => text?.toLowerCase().includes(wanted)),
    )
    const shown = matching.slice(0, clamp(limit, 1, call.fleet.settings.maxListResults))
    await fillTitles(shown, call)
    const footer = `${shown.length} shown of ${matching.length} matching; ${all.length} sessions in all, ${all.filter(({ live }) => live).length} live`
    return [...shown.map((session) => lineOf(session, call)), footer].join('\n')
  },
)
