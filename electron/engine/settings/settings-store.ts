import { copyFileSync, watchFile } from 'node:fs'
import { resolve } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { AppError, fail, messageOf, problem, type Problem } from '#shared/errors.ts'
import { SETTING_NAMES, SETTINGS, type SettingName, type Settings } from '#shared/settings.ts'
import { expandTilde, savePrivately, statsOf } from '../places.ts'
import { schemaOf, sortItems } from './schema.ts'
import { readSettings, SETTINGS_FORMAT, settingsPath, type SettingsFile } from './settings-file.ts'
import { withSetting } from './settings-text.ts'

const POLL_MS = 500

/** The settings of a host that keeps running. They follow the file, so what was just taken back is not used once more. */
export class SettingsStore {
  readonly #folder: string
  #read: { stamp: string; file: SettingsFile } | undefined
  #keptAside: Problem | undefined

  constructor(dataFolder: string) {
    this.#folder = dataFolder
  }

  get values(): Settings {
    return this.#file.values
  }

  get problem(): Problem | undefined {
    return this.#file.problems[0] ?? this.#keptAside
  }

  /** Calls back when anyone has changed the file. */
  watch(onChange: () => void): void {
    watchFile(settingsPath(this.#folder), { interval: POLL_MS, persistent: false }, onChange)
  }

  set(name: SettingName, input: unknown): void {
    const value = name === 'folders' ? this.#checkFolders(input) : schemaOf(name).safeParse(input).data
    if (value === undefined) refuse(name, input)
    const file = readSettings(this.#folder)
    if (file.formatVersion > SETTINGS_FORMAT) fail('newer-data', { name: file.path })
    this.#keptAside = undefined
    const text = file.isBroken ? this.#startAfresh(file) : (file.text ?? '{}\n')
    savePrivately(file.path, withSetting(withSetting(text, 'formatVersion', SETTINGS_FORMAT), name, value))
    this.#read = undefined
  }

  get #file(): SettingsFile {
    const { ino, size, ctimeMs } = statsOf(settingsPath(this.#folder)) ?? {}
    const stamp = [ino, size, ctimeMs].join()
    if (this.#read?.stamp !== stamp) this.#read = { stamp, file: readSettings(this.#folder) }
    return this.#read.file
  }

  /** The text of a file that says what is in force now. The old one is copied, so that there is never none. */
  #startAfresh({ path, text, values, problems }: SettingsFile): string {
    if (text === undefined) throw new AppError(problems[0]!)
    const aside = path.replace(/\.json$/, `.unreadable-${Date.now()}.json`)
    try {
      copyFileSync(path, aside)
    } catch (error) {
      fail('not-saved', { name: aside, detail: messageOf(error) })
    }
    this.#keptAside = problem('settings-kept-aside', { name: aside })
    const changed = SETTING_NAMES.filter((name) => !isDeepStrictEqual(values[name], SETTINGS[name].default))
    return `${JSON.stringify(Object.fromEntries(changed.map((name) => [name, values[name]])), null, 2)}\n`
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

function refuse(name: SettingName, input: unknown): never {
  const spec = SETTINGS[name]
  if (spec.control === 'number') fail('bad-number', { min: spec.min, max: spec.max })
  if (spec.control === 'money') fail('bad-amount')
  const [wrong] = sortItems(name, input).wrong
  if (typeof wrong === 'string') fail('bad-setting-line', { detail: wrong.slice(0, 200) })
  // An address is not repeated, since it may hold a token.
  fail(spec.control === 'address' ? 'bad-address' : 'bad-setting')
}
