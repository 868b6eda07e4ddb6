import { z } from 'zod'
import type { Shelves } from '#shared/messaging.ts'
import { fields, items, string } from '../json.ts'
import type { Wire } from './wire.ts'

/** What DSH's stream of workspaces, or its file of them, says of archived and pinned sessions. It may leave either out. */
export function readShelves(value: unknown): Partial<Shelves> {
  const { archivedSessionIds: archived, pinnedSessionIds: pinned } = fields(value)
  const ids = (list: unknown): string[] => items(list).flatMap((id) => string(id) ?? [])
  return { ...(archived ? { archived: ids(archived) } : {}), ...(pinned ? { pinned: ids(pinned) } : {}) }
}

/** Keeping sessions in order, and stopping what they have left running. */
export interface Keeping {
  pin(sessionId: string, isPinned: boolean): Promise<unknown>
  /** DSH refuses a session that is at work, unless it may stop that. */
  archive(sessionId: string, stopActivity: boolean): Promise<unknown>
  stopJob(sessionId: string, jobId: string): Promise<unknown>
  stopSubagent(parentSessionId: string, childSessionId: string, mode: string): Promise<unknown>
}

export function slashKeeping(wire: Wire): Keeping {
  const call = (method: string, args: object, about: string): Promise<unknown> =>
    wire.call(method, { args }, z.unknown(), { about })
  return {
    pin: (sessionId, isPinned) =>
      call(`workspace/${isPinned ? 'pin' : 'unpin'}Session`, { request: { sessionId } }, sessionId),
    archive: (sessionId, stopActivity) =>
      call('workspace/archiveSession', { request: { sessionId, stopActivity } }, sessionId),
    stopJob: (sessionId, jobId) => call('job/kill', { request: { sessionId, jobId } }, sessionId),
    stopSubagent: (parentSessionId, childSessionId, mode) =>
      call('subagents/interruptByParent', { childSessionId, parentSessionId, mode }, childSessionId),
  }
}
