import { isActive } from '#shared/agents.ts'
import { workIdOf } from '#shared/origin.ts'
import type { Settings } from '#shared/settings.ts'
import { listAgents } from '../engine/agents/fleet-list.ts'
import { Fleet } from '../engine/agents/fleet.ts'
import type { Catalog } from '../engine/library/catalog.ts'
import { connectionTo } from '../engine/messaging/parts.ts'
import { isAsleep } from '../engine/messaging/policy.ts'
import { placesFrom } from '../engine/places.ts'

async function loadedSessions(settings: Settings): Promise<string[]> {
  const connection = connectionTo(placesFrom(process.env), () => settings)
  try {
    await connection.connect()
    return Object.entries(connection.link.presences).flatMap(([id, presence]) => (isAsleep(presence) ? [] : id))
  } finally {
    connection.close()
  }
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
