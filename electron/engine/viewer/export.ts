import type { SessionEntry } from '#shared/library.ts'
import type { PriceSettings } from '#shared/prices.ts'
import type { SessionSharing, Shared, ShareOptions } from '#shared/share.ts'
import { dismissedIn } from '../library/dismissals.ts'
import type { Places } from '../places.ts'
import type { Family, Member } from '../share/family.ts'
import { htmlOf } from '../share/html.ts'
import { markdownOf } from '../share/markdown.ts'
import { sessionDocument } from '../share/session.ts'
import { FileHistory } from './changed-files.ts'
import { imageUrl } from './images.ts'
import { OpenLog } from './open-log.ts'
import { shownTitle } from './overview.ts'
import { subagentsOf, withLog, type Library } from './subagents.ts'

export interface Surroundings {
  library: Library
  places: Places
  prices: PriceSettings
}

/** Opens a session that no view has open, with what the library knows of its relatives. */
export function withOpenLog<T>(library: Library, entry: SessionEntry, work: (open: OpenLog) => Promise<T>): Promise<T> {
  return withLog(library, entry, async (log) => {
    const { parent, children } = await library.relatives(entry.key)
    const open = new OpenLog(log, { path: entry.path })
    open.setRelatives({ listed: entry, parent, children })
    return work(open)
  })
}

export async function familyOf({ library, places, prices }: Surroundings, key: string, open: OpenLog): Promise<Family> {
  const { log, children } = open
  const history = new FileHistory(library)
  return {
    root: { key, log, children },
    title: shownTitle(open),
    subagents: await subagentsOf(library, key),
    prices,
    dismissed: dismissedIn(places.data),
    async open<T>(subagent: SessionEntry, work: (member: Member) => T | Promise<T>) {
      let wasRead = false
      try {
        return await withOpenLog(library, subagent, async (its) => {
          wasRead = true
          return work({ key: subagent.key, log: its.log, children: its.children })
        })
      } catch (error) {
        if (wasRead) throw error
        return undefined
      }
    },
    files: () => history.files(key, log, ''),
    edits: async (path) => (await history.edits(key, log, path, 0, Infinity)).items,
    imageOf: async (ofKey, attachmentId) => imageUrl(await library.locate(ofKey), places.homes, attachmentId),
  }
}

/** A session as one file, for the window and the command line alike. */
export async function exportOf(family: Family, sharing: SessionSharing, options: ShareOptions): Promise<Shared> {
  const document = await sessionDocument(family, sharing, options)
  return sharing.format === 'html' ? htmlOf(document) : markdownOf(document)
}
