import { z } from 'zod'
import type { Problem } from '../errors.ts'
import type { Check } from '../messaging.ts'
import { SETTING_NAMES, type SettingName, type Settings } from '../settings.ts'
import { action, flag, query, text, type ApiOf } from './declare.ts'

export const SETTINGS_CALLS = {
  settings: query<() => { values: Settings; problem: Problem | undefined }>([], { on: ['settings-changed'] }),
  setSetting: action<(name: SettingName, value: unknown) => void>([z.enum(SETTING_NAMES), z.unknown()]),
  /** One folder at a time, since a whole list would undo a change that the window has not heard of yet. */
  watchFolder: action<(folder: string, isWatched: boolean) => void>([text, flag]),
  /** The checks start programs, so beyond this the user asks for them again. */
  diagnostics: query<() => Check[]>([], { on: ['settings-changed'] }),
  problemReport: action<() => string>([]),
}

export type SettingsApi = ApiOf<typeof SETTINGS_CALLS>
