import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Served } from '#shared/api.ts'
import type { KeepingApi } from '#shared/calls/keeping.ts'
import { fail } from '#shared/errors.ts'
import type { Shelves } from '#shared/messaging.ts'
import { fields, parseJson } from '../json.ts'
import { SIDE_PREFIX } from '../log/model/lineage.ts'
import type { MessengerParts } from './messenger.ts'
import { readShelves, type Keeping } from './slash-keeping.ts'

/** Without DSH, what it last stored. An archived session must not come back into the list because DSH has stopped. */
async function storedShelves(homes: string[]): Promise<Shelves> {
  const read = async (home: string): Promise<Partial<Shelves>> => {
    const text = await readFile(join(home, 'storages', 'workspace.json'), 'utf8').catch(() => '')
    return readShelves(fields(parseJson(text)).global)
  }
  const all = await Promise.all(homes.map(read))
  return { archived: all.flatMap(({ archived = [] }) => archived), pinned: all.flatMap(({ pinned = [] }) => pinned) }
}

/** All of it is DSH's own, so that its page and this app agree. */
export function serveKeeping({ connection, places, logs }: MessengerParts): Served<KeepingApi> {
  async function keeping(): Promise<Keeping> {
    const { extras } = (await connection.require()).protocol
    return extras?.keeping ?? fail('rejected', { detail: 'DSH 0.1.0 has no such call' })
  }
  return {
    shelves: () => (connection.host?.protocol.extras ? connection.host.shelves : storedShelves(places.homes)),
    async renameSession(sessionId, typed) {
      const title = typed.replace(/\s+/g, ' ').trim()
      // Its title is all that marks a fork as a side thread.
      const needsPrefix = (await logs.standing(sessionId))?.isSideThread && !title.startsWith(SIDE_PREFIX)
      await (await connection.require()).protocol.rename(sessionId, needsPrefix ? SIDE_PREFIX + title : title)
    },
    async pinSession(sessionId, isPinned) {
      await (await keeping()).pin(sessionId, isPinned)
    },
    async archiveSession(sessionId, stops) {
      await (await keeping()).archive(sessionId, stops)
    },
    async stopWork(sessionId, workId) {
      // A subagent can be a job too, and is then stopped as one.
      const child = await (await connection.require()).row(workId)
      const mode = child?.projections?.values.subagent.mode ?? 'continuable'
      if (child) await (await keeping()).stopSubagent(sessionId, workId, mode)
      else await (await keeping()).stopJob(sessionId, workId)
    },
  }
}
