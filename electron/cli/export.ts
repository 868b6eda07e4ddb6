import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, extname, join, resolve } from 'node:path'
import { AppError, fail, messageOf } from '#shared/errors.ts'
import type { SessionEntry } from '#shared/library.ts'
import { languageOf } from '#shared/settings.ts'
import type { SessionSharing, Shared, ShareFormat } from '#shared/share.ts'
import { Library } from '../engine/library/library.ts'
import { sessionInFile, sessionNamed } from '../engine/library/named.ts'
import { oneLogOf, zipContents } from '../engine/log/zip-logs.ts'
import { placesFrom, statsOf } from '../engine/places.ts'
import { replaceFile } from '../engine/replace-file.ts'
import { readSettings } from '../engine/settings/settings-file.ts'
import { exportOf, familyOf, withOpenLog } from '../engine/viewer/export.ts'
import type { Library as Links } from '../engine/viewer/subagents.ts'
import { ask } from './library.ts'
import type { OneLogOptions } from './one-log.ts'
import { plural, printJson, printLines, printWarnings } from './output.ts'
import { isFile } from './session-names.ts'

export interface ExportOptions extends OneLogOptions {
  out: string
  redact: boolean
  calls: boolean
  reasoning?: boolean
  subagents?: boolean
  images?: boolean
  force?: boolean
}

const FORMATS: Record<string, ShareFormat> = { '.html': 'html', '.htm': 'html', '.md': 'md', '.markdown': 'md' }

function sharingOf({ out, calls, reasoning = false, subagents, images = false }: ExportOptions): SessionSharing {
  const format = FORMATS[extname(out).toLowerCase()] ?? fail('usage', { detail: '--out must end in .html or .md' })
  if (images && format === 'md') fail('usage', { detail: '--images needs an --out that ends in .html' })
  return { what: 'session', format, calls, background: reasoning, subagents, images }
}

function linksOf({ found, catalog }: Library): Links {
  return {
    async locate(key) {
      const { source, origin } = found.get(key) ?? fail('session-gone')
      return { source, origin }
    },
    relatives: async (key) => ({
      entry: catalog.get(key)?.entry,
      parent: catalog.family.parents.get(key),
      children: catalog.childrenOf(key),
    }),
  }
}

/** A file that the library does not have is opened as the window would, in a library that lasts for this command. */
async function withImported<T>(
  path: string,
  options: OneLogOptions,
  signal: AbortSignal,
  work: (library: Library, entry: SessionEntry) => Promise<T>,
): Promise<T> {
  const name = basename(path)
  const contents = await zipContents({ path }, signal)
  if (!contents && options.entry !== undefined) fail('usage', { detail: `--entry needs a ZIP, and ${name} is not one` })
  const wanted = contents && oneLogOf(contents, name, options.entry)
  const data = mkdtempSync(join(tmpdir(), 'dsh-companion-'))
  const library = new Library({ places: { homes: [join(data, 'no-home')], data }, folders: [] })
  try {
    const { refused, skipped } = await library.importPaths([path], signal)
    if (refused[0]) throw new AppError(refused[0])
    await library.update(signal, 'totals')
    const entry = library.catalog.entries().find(({ key }) => library.found.get(key)?.source.entry === wanted?.index)
    const result = await work(library, entry ?? fail(signal.aborted ? 'cancelled' : 'session-gone'))
    printWarnings(skipped, options)
    return result
  } finally {
    library.index.close()
    rmSync(data, { recursive: true, force: true })
  }
}

export async function exportSession(name: string, options: ExportOptions, signal: AbortSignal): Promise<void> {
  const { json, redact, force } = options
  const sharing = sharingOf(options)
  const out = resolve(options.out)
  if (statsOf(out) && !force) fail('usage', { detail: `${out} exists already, and only --force replaces it` })
  const places = placesFrom(process.env)
  const settings = readSettings(places.data).values
  const language = languageOf(settings.language, Intl.DateTimeFormat().resolvedOptions().locale)

  async function write(library: Library, entry: SessionEntry): Promise<Shared> {
    if (entry.problem) throw new AppError(entry.problem)
    const surroundings = { library: linksOf(library), places, prices: settings }
    return withOpenLog(surroundings.library, entry, async (open) =>
      exportOf(await familyOf(surroundings, entry.key, open), sharing, { redact, language }),
    )
  }

  const listed = await ask(signal, { json, quiet: true, depth: 'totals' }, (library) => {
    const { catalog } = library
    if (isFile(name)) {
      const entry = sessionInFile(catalog, resolve(name))
      return options.entry === undefined ? entry && write(library, entry) : undefined
    }
    if (options.entry !== undefined) fail('usage', { detail: `--entry needs a ZIP, and "${name}" is no file` })
    const detail = `"${name}" is no file, and no session has it as its title or at the start of its id`
    return write(library, sessionNamed(catalog, name) ?? fail('usage', { detail }))
  })
  const { text, redacted } = listed ?? (await withImported(resolve(name), options, signal, write))
  if (signal.aborted) fail('cancelled')
  try {
    replaceFile(out, text)
  } catch (error) {
    fail('not-saved', { name: out, detail: messageOf(error) })
  }
  if (json) return printJson({ out, redacted })
  const caution = `${plural(redacted, 'place')} redacted. Patterns can miss a secret, so read it before you send it.`
  printLines([
    `Saved as ${out}`,
    redact ? caution : 'Nothing is redacted.',
    ...(sharing.images ? ['Images are not redacted.'] : []),
  ])
}
