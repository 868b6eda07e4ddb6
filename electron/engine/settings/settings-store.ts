import { renameSync } from 'node:fs'
import { resolve } from 'node:path'
import { fail, problem, type Problem } from '#shared/errors.ts'
import { SETTINGS, type SettingName, type Settings } from '#shared/settings.ts'
import { expandTilde, savePrivately, statsOf } from '../places.ts'
import { readSettings, schemaOf, SETTINGS_FORMAT, type SettingsFile } from './settings-file.ts'

export class SettingsStore {
  /** Set if the file had to be kept aside. */
  problem: Problem | undefined
  values: Settings
  readonly #folder: string

  constructor(dataFolder: string) {
    this.#folder = dataFolder
    this.values = this.#load().values
  }

  set(name: SettingName, input: unknown): void {
    const value = name === 'folders' ? this.#checkFolders(input) : schemaOf(name).safeParse(input).data
    if (value === undefined) refuse(name)
    // The user may have edited the file since it was read.
    const file = this.#load()
    if (file.stored.formatVersion > SETTINGS_FORMAT) fail('newer-data', { name: file.path })
    savePrivately(file.path, { ...file.stored, [name]: value })
    this.values = { ...file.values, [name]: value }
  }

  #load(): SettingsFile {
    const file = readSettings(this.#folder)
    if (file.fault === undefined) return file
    const aside = file.path.replace(/\.json$/, `.unreadable-${Date.now()}.json`)
    renameSync(file.path, aside)
    this.problem = problem('settings-kept-aside', { name: aside, detail: file.fault })
    savePrivately(file.path, file.stored)
    return file
  }

  /** A folder must exist when it is added. One that is already listed may be on a drive that is unplugged. */
  #checkFolders(input: unknown): string[] | undefined {
    for (const path of Array.isArray(input) ? input.map(String) : []) {
      const isUsable = schemaOf('folders').safeParse([path]).success && statsOf(expandTilde(path.trim()))?.isDirectory()
      if (!isUsable && !this.values.folders.includes(path)) fail('bad-folder', { name: path })
    }
    const folders = schemaOf('folders').safeParse(input).data as string[] | undefined
    return folders && [...new Set(folders.map((path) => resolve(path)))]
  }
}

function refuse(name: SettingName): never {
  const spec = SETTINGS[name]
  if (spec.control === 'number') fail('bad-number', { min: spec.min, max: spec.max })
  // What was typed is not repeated, since it may hold a token.
  fail(spec.control === 'address' ? 'bad-address' : 'bad-setting', { name })
}
