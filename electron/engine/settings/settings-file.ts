import { isUtf8 } from 'node:buffer'
import { lstatSync } from 'node:fs'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { messageOf, problem, type Problem } from '#shared/errors.ts'
import {
  defaultSettings,
  LIMITING,
  SETTING_NAMES,
  SETTINGS,
  SWITCHED_OFF_BY,
  type SettingName,
  type Settings,
} from '#shared/settings.ts'
import { LIMIT_SETTINGS } from '#shared/spending.ts'
import { readRegularFile } from '../places.ts'
import { schemaOf, sortItems } from './schema.ts'
import { lineAt, parseSettings, type Entry } from './settings-text.ts'

export const SETTINGS_FORMAT = 1
/** Far more than any settings need. */
const MAX_BYTES = 1024 * 1024
const CONSENTS = ['shareAddress', 'grantUnsandboxed', 'grantOtherFolders', 'grantAgentArgs'] as const

export interface SettingsFile {
  path: string
  /** What is in force. */
  values: Settings
  /** Undefined if there is no file, or it cannot be opened. */
  text: string | undefined
  formatVersion: number
  /** Whether the file as a whole is in doubt. */
  isBroken: boolean
  /** What is wrong with it, the worst first. */
  problems: Problem[]
}

export function settingsPath(dataFolder: string): string {
  return join(dataFolder, 'settings.json')
}

/** Reads the settings and changes nothing. A restriction that cannot be read is in force. */
export function readSettings(dataFolder: string): SettingsFile {
  const path = settingsPath(dataFolder)
  const values = defaultSettings()
  const file: SettingsFile = {
    path,
    values,
    text: undefined,
    formatVersion: SETTINGS_FORMAT,
    isBroken: false,
    problems: [],
  }
  try {
    // A link that leads nowhere is a file that was meant to be there.
    if (!lstatSync(path, { throwIfNoEntry: false })) return file
    const bytes = readRegularFile(path)
    if (bytes.length > MAX_BYTES) throw new Error('it is over 1 MB')
    const text = new TextDecoder().decode(bytes)
    const { entries, brokenLine, laxLine } = parseSettings(text)
    file.text = text
    for (const name of SETTING_NAMES) takeSetting(file, name, entries)

    const { value: version = SETTINGS_FORMAT, line } = entries.findLast(({ name }) => name === 'formatVersion') ?? {}
    file.formatVersion = Number(version)
    if (!isUtf8(bytes))
      distrust(file, problem('settings-not-utf8', { name: path, line: lineAt(text, text.indexOf('\uFFFD')) }))
    else if (brokenLine !== undefined) distrust(file, problem('settings-not-json', { name: path, line: brokenLine }))
    else if (!Number.isInteger(version))
      file.problems.push(problem('settings-bad-value', { name: path, line, detail: 'formatVersion', format: '1' }))
    else if (laxLine !== undefined) file.problems.push(problem('settings-not-strict', { name: path, line: laxLine }))
  } catch (error) {
    distrust(file, problem('settings-unreadable', { name: path, detail: messageOf(error) }))
  }
  return file
}

function takeSetting(file: SettingsFile, name: SettingName, entries: Entry[]): void {
  const written = entries.filter((entry) => entry.name === name)
  for (const entry of written) {
    const fault = faultIn(file.path, name, entry, written[0]!)
    if (fault) return holdBack(file, name, entry.value, fault)
    if (!file.values.faults?.[name]) Object.assign(file.values, { [name]: schemaOf(name).parse(entry.value) })
  }
}

function faultIn(file: string, name: SettingName, { path, value, line }: Entry, first: Entry): Problem | undefined {
  const where = { name: file, line, detail: name }
  if (path.join() !== name) return problem('settings-misnamed', where)
  const [wrong] = sortItems(name, value).wrong
  if (wrong !== undefined)
    return problem('settings-bad-item', { ...where, format: JSON.stringify(wrong).slice(0, 200) })
  if (!schemaOf(name).safeParse(value).success)
    return problem('settings-bad-value', { ...where, format: exampleOf(name) })
  return isDeepStrictEqual(value, first.value) ? undefined : problem('settings-twice', where)
}

function exampleOf(name: SettingName): string {
  const spec = SETTINGS[name]
  if (spec.control === 'number') return `${spec.min} … ${spec.max}`
  if (spec.control === 'money') return '"5" / "$5 + ¥30"'
  if (spec.control === 'switch') return 'true / false'
  if (spec.control === 'choice') return spec.choices.map((choice) => `"${choice}"`).join(' / ')
  return Array.isArray(spec.default) ? '["…", "…"]' : JSON.stringify(spec.default || '…')
}

/** One setting cannot be read. It gets its default, unless that could allow more than was meant. */
function holdBack(file: SettingsFile, name: SettingName, value: unknown, fault: Problem): void {
  const spec = SETTINGS[name]
  const isLimit = spec.control === 'number' && LIMITING.includes(name) && !(Number(value) >= spec.default)
  // A list keeps its sound items, or adding one in the window would drop them from the file.
  const usual = Array.isArray(spec.default) ? sortItems(name, value).sound : spec.default
  impose(file, name, isLimit ? spec.min : usual, fault)
  const guard = SWITCHED_OFF_BY[name]
  if (guard) impose(file, guard, false, fault)
  file.problems.push(fault)
}

/** Nothing shows which restrictions the file was meant to hold, so all apply, and no consent does. */
function distrust(file: SettingsFile, fault: Problem): void {
  file.values.faults = {}
  for (const name of Object.values(SWITCHED_OFF_BY)) impose(file, name, false, fault)
  for (const name of Object.values(LIMIT_SETTINGS)) impose(file, name, file.values[name], fault)
  for (const name of CONSENTS) file.values[name] = false
  Object.assign(file, { isBroken: true, problems: [fault] })
}

function impose({ values }: SettingsFile, name: SettingName, value: unknown, fault: Problem): void {
  Object.assign(values, { [name]: value, faults: { ...values.faults, [name]: fault } })
}
