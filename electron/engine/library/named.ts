import { realpathSync } from 'node:fs'
import { resolve } from 'node:path'
import { fail } from '#shared/errors.ts'
import { isZipEntry } from '#shared/keys.ts'
import type { SessionEntry } from '#shared/library.ts'
import { comparablePath } from '#shared/paths.ts'
import { statsOf } from '../places.ts'
import type { Catalog } from './catalog.ts'
import { newestFirst } from './family.ts'
import { choicesOf } from './filters.ts'

/** What a user means by a name that they typed. */

const CANDIDATES = 10

function listed(names: string[]): string {
  const more = names.length > CANDIDATES ? [`and ${names.length - CANDIDATES} more`] : []
  return [...names.slice(0, CANDIDATES), ...more].join('; ')
}

/** By its id, or else by its title in any case or the start of its id. Copies of a session are one, and the fullest stands for them. */
export function sessionNamed(
  catalog: Catalog,
  name: string,
  isEligible: (entry: SessionEntry) => boolean = () => true,
): SessionEntry | undefined {
  const title = name.trim().toLowerCase()
  if (title === '') return undefined
  const entries = catalog.entries().filter(isEligible)
  const withId = entries.filter(({ id }) => id === name)
  // DSH starts most of its ids with this word, which tells none apart.
  const fits = (entry: SessionEntry): boolean =>
    entry.title?.toLowerCase() === title || [name, `session-${name}`].some((start) => entry.id?.startsWith(start))
  const found = catalog.distinct(withId.length > 0 ? withId : entries.filter(fits)).toSorted(newestFirst)
  if (found.length < 2) return found[0]
  const candidates = found.map((entry) => `${withId.length > 0 ? entry.path : entry.id} "${entry.title ?? ''}"`)
  return fail('usage', { detail: `"${name}" fits several sessions: ${listed(candidates)}` })
}

/** By its path, or by the end of that, such as its folder's name. A name that no project has matches no session. */
export function projectNamed(catalog: Catalog, name: string): string {
  const projects = choicesOf(catalog.entries().map((entry) => catalog.projectOf(entry)))
  const paths = [name, resolve(name), ...(statsOf(name) ? [realpathSync.native(name)] : [])].map(comparablePath)
  const exact = projects.find((project) => paths.includes(comparablePath(project)))
  if (exact !== undefined) return exact
  const plain = (path: string): string => path.replaceAll('\\', '/').replace(/\/+$/, '').toLowerCase()
  const found = projects.filter((project) => plain(project).endsWith(`/${plain(name)}`))
  if (found.length > 1) fail('usage', { detail: `"${name}" fits several projects: ${listed(found)}` })
  return found[0] ?? resolve(name)
}

/** The session that is read from this file. A ZIP's logs all have its path, and an import is a copy that may be behind. */
export function sessionInFile(catalog: Catalog, file: string): SessionEntry | undefined {
  return catalog
    .entries()
    .find(({ key, path, origin }) => path === file && origin.kind !== 'import' && !isZipEntry(key))
}
