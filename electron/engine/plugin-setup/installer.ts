import { createHash } from 'node:crypto'
import { globSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { structuredPatch } from 'diff'
import { AppError, fail, messageOf, problem } from '#shared/errors.ts'
import type { PatchChange, PluginAction, PluginStatus } from '#shared/plugin.ts'
import type { DiffLine } from '#shared/session.ts'
import manifest from '../../../package.json' with { type: 'json' }
import { APP_ROOT } from '../../resources.ts'
import { fields, parseJson } from '../json.ts'
import type { Places } from '../places.ts'
import { replaceFile } from '../replace-file.ts'
import { readSettings } from '../settings/settings-file.ts'
import { hostReports } from './host-reports.ts'
import { rowIn, withoutRow, withRow } from './patch-text.ts'
import { troublesIn, type Installation } from './standing.ts'

const PACKAGE = 'dsh-companion-plugin'

let ownBuild: string | undefined

function filesIn(folder: string): [name: string, bytes: Buffer][] {
  return readdirSync(folder)
    .toSorted()
    .map((name) => [name, readFileSync(join(folder, name))])
}

/** A link that leads nowhere is there, and fails, since writing would replace it. */
function readIfThere(path: string): string | undefined {
  return lstatSync(path, { throwIfNoEntry: false })
    ? new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(readFileSync(path))
    : undefined
}

/**
 * Puts the plugin into DSH's home, and takes it out. It is a whole copy that lives there, so that DSH starts whatever
 * becomes of the app or its data. Each build has a folder of its own, which a running DSH can go on using.
 */
export class Installer {
  readonly home: string
  readonly #places: Places
  readonly #folder: string
  readonly #patchFile: string
  readonly #backupFile: string
  readonly #module: string

  constructor(places: Places, home: string) {
    this.home = home
    this.#places = { ...places, homes: [home] }
    this.#folder = join(home, PACKAGE)
    this.#patchFile = join(home, 'cordis.patch.yml')
    this.#backupFile = `${this.#patchFile}.before-dsh-companion`
    this.#module = pathToFileURL(join(this.#folder, 'index.js')).href
  }

  /** A name for the code of this version. */
  get build(): string {
    const digest = (): string =>
      filesIn(join(APP_ROOT, 'out/main'))
        .reduce((hash, [, bytes]) => hash.update(bytes), createHash('sha256'))
        .digest('hex')
    return (ownBuild ??= `build-${digest().slice(0, 12)}`)
  }

  status(): PluginStatus {
    const hasRow = this.#withPatch((text) => rowIn(text ?? '') !== undefined)
    const { build, data, home } = fields(
      fields(parseJson(readIfThere(join(this.#folder, 'package.json')) ?? '')).companion,
    )
    const installed = hasRow || this.#isInProfile
    const current = installed && build === this.build && data === this.#places.data && home === this.home
    const reports = hostReports(this.#places)
    const pids = reports.filter(({ fault }) => fault === undefined).map(({ pid }) => pid)
    const isStale = current && reports.some((report) => report.build !== this.build)
    const withheld = installed ? readSettings(this.#places.data).values.faults?.enabled : undefined
    return {
      home: this.home,
      installed,
      current,
      loaded: pids.length > 0,
      pids,
      problems: [
        ...(isStale ? [problem('plugin-stale')] : []),
        ...reports.flatMap(troublesIn),
        ...(withheld ? [withheld] : []),
      ],
      folder: this.#folder,
      patchFile: this.#patchFile,
    }
  }

  preview(action: PluginAction): PatchChange {
    const { before = '', after = '' } = this.#plan(action)
    const lines = structuredPatch('', '', before, after, '', '', { context: 2, stripTrailingCr: true }).hunks.flatMap(
      (hunk) => hunk.lines,
    )
    return {
      path: this.#patchFile,
      lines: lines
        .filter((line) => /^[ +-]/.test(line))
        .map((line) => ({ sign: line[0] as DiffLine['sign'], text: line.slice(1) })),
    }
  }

  /** The row never names a plugin that is not there: it is written last, and removed first. */
  apply(action: PluginAction): void {
    const { before, after } = this.#plan(action)
    try {
      if (action === 'install') this.#copy()
      if (before !== after) {
        const backupFile =
          rowIn(before ?? '') === undefined ? this.#backupFile : `${this.#patchFile}.with-dsh-companion`
        if (before !== undefined) replaceFile(backupFile, before, { mode: 0o600 })
        if (after === undefined) rmSync(this.#patchFile)
        else replaceFile(this.#patchFile, after)
      }
      if (action === 'remove' && !this.#isInProfile) rmSync(this.#folder, { recursive: true, force: true })
    } catch (error) {
      fail('not-saved', { name: this.home, detail: messageOf(error) })
    }
  }

  /** Whether it was added as a package, as DSH's desktop app does. DSH then needs the folder, and no row. */
  get #isInProfile(): boolean {
    const { home } = this
    return globSync('profiles/*/package.json', { cwd: home }).some((path) =>
      readFileSync(join(home, path), 'utf8').includes(`"${PACKAGE}"`),
    )
  }

  /** Undefined stands for no file. If nothing else has changed, removing gives back the very bytes of before. */
  #plan(action: PluginAction): { before: string | undefined; after: string | undefined } {
    return this.#withPatch((before) => {
      if (action === 'install')
        return { before, after: this.#isInProfile ? before : withRow(before ?? '', this.#module) }
      const backup = readIfThere(this.#backupFile)
      if (backup !== undefined && before === withRow(backup, this.#module)) return { before, after: backup }
      return {
        before,
        after: before === undefined || before === withRow('', this.#module) ? undefined : withoutRow(before),
      }
    })
  }

  #withPatch<T>(read: (text: string | undefined) => T): T {
    try {
      return read(readIfThere(this.#patchFile))
    } catch (error) {
      if (error instanceof AppError) throw error
      fail('patch-unusable', { name: this.#patchFile, detail: messageOf(error) })
    }
  }

  #copy(): void {
    const { build } = this
    const put = (path: string, content: Buffer | string): void => replaceFile(join(this.#folder, path), content)
    mkdirSync(join(this.#folder, build), { recursive: true })
    for (const [name, bytes] of filesIn(join(APP_ROOT, 'out/main'))) put(join(build, name), bytes)
    for (const [name, bytes] of filesIn(join(APP_ROOT, 'resources/plugin'))) put(name, bytes)
    const { version, license } = manifest
    const description = "DSH Companion's tools for agents"
    const companion: Installation = { build, data: this.#places.data, home: this.home }
    put(
      'package.json',
      `${JSON.stringify({ name: PACKAGE, version, description, license, type: 'module', main: 'index.js', dsh: { bundle: { patch: './cordis.patch.yml' } }, companion }, null, 2)}\n`,
    )

    const inUse = new Set([build, ...hostReports(this.#places).map((report) => report.build)])
    for (const name of readdirSync(this.#folder))
      if (name.startsWith('build-') && !inUse.has(name)) rmSync(join(this.#folder, name), { recursive: true })
  }
}
