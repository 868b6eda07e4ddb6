import { isActive } from '#shared/agents.ts'
import type { SessionEntry } from '#shared/library.ts'
import type { Presence } from '#shared/messaging.ts'
import { workIdOf } from '#shared/origin.ts'
import type { Settings } from '#shared/settings.ts'
import { listAgents } from '../engine/agents/fleet-list.ts'
import { Fleet } from '../engine/agents/fleet.ts'
import { isLoadedAnywhere } from '../engine/inbox/loaded-elsewhere.ts'
import type { Catalog } from '../engine/library/catalog.ts'
import { connectionTo } from '../engine/messaging/parts.ts'
import { isAsleep } from '../engine/messaging/policy.ts'
import { placesFrom } from '../engine/places.ts'

async function presencesOf(settings: Settings): Promise<Map<string, Presence>> {
  const connection = connectionTo(placesFrom(process.env), () => settings)
  try {
    await connection.connect()
    return new Map(Object.entries(connection.link.presences))
  } finally {
    connection.close()
  }
}

async function loadedSessions(settings: Settings): Promise<string[]> {
  return [...(await presencesOf(settings))].flatMap(([id, presence]) => (isAsleep(presence) ? [] : id))
}

/** By key, which of some sessions with an open turn run or wait. The others were left open. */
export async function statesOf(open: SessionEntry[], settings: Settings): Promise<Map<string, 'running' | 'waiting'>> {
  const presences = await presencesOf(settings)
  return new Map(
    open.flatMap(({ key, id = '', path, lastTurn }) => {
      const state = presences.get(id) ?? (isLoadedAnywhere(path) && (lastTurn?.ask ? 'waiting' : 'running'))
      return state === 'running' || state === 'waiting' ? [[key, state] as const] : []
    }),
  )
}

async function workingTasks(settings: Settings): Promise<string[]> {
  const { agents } = await listAgents(new Fleet(() => settings), { ownedOnly: true })
  return agents.flatMap(({ taskId, status, herdrStatus }) => (herdrStatus && isActive(status) && taskId) || [])
}

/** Of the sessions and tasks whose logs have work with no end, those that DSH or herdr says are still at it. */
export async function stillAtWork(unended: string[], catalog: Catalog, settings: Settings): Promise<string[]> {
  const tasks = new Set(catalog.entries().flatMap((entry) => (entry.origin.kind === 'task' ? workIdOf(entry) : [])))
  const answers = await Promise.all([
    unended.some((id) => !tasks.has(id)) ? loadedSessions(settings) : [],
    unended.some((id) => tasks.has(id)) ? workingTasks(settings) : [],
  ])
  return answers.flat()
}
