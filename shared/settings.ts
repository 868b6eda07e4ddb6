import { SEND_MODES } from './harness.ts'

/** Every setting, by section. The defaults, the validation and the settings panel all come from this table. */
export const SECTIONS = {
  general: {
    folders: { control: 'folders', default: [] },
    dshUrl: { control: 'address', default: '' },
    theme: { control: 'choice', default: 'system', choices: ['system', 'light', 'dark'] },
    language: { control: 'choice', default: 'system', choices: ['system', 'en', 'zh'] },
  },
  // The names, defaults and ranges of these two sections are dsh-cross-session's.
  messaging: {
    defaultSendMode: { control: 'choice', default: 'queue', choices: SEND_MODES },
    allowResume: { control: 'switch', default: true },
    frameMessages: { control: 'switch', default: true },
    maxSendChars: { control: 'number', default: 4000, min: 100, max: 40_000 },
  },
  tools: {
    enabled: { control: 'switch', default: true },
    includeInjectedByDefault: { control: 'switch', default: false },
    maxListResults: { control: 'number', default: 25, min: 1, max: 200 },
    maxReadMessages: { control: 'number', default: 12, min: 1, max: 100 },
    maxMessageChars: { control: 'number', default: 1200, min: 100, max: 20_000 },
  },
} as const

export const SETTINGS = { ...SECTIONS.general, ...SECTIONS.messaging, ...SECTIONS.tools }

export type Section = keyof typeof SECTIONS
export type SettingName = keyof typeof SETTINGS

type Specs = typeof SETTINGS
type Plain = { folders: string[]; address: string; switch: boolean; number: number; choice: never }

export type Settings = {
  -readonly [Name in SettingName]: Specs[Name] extends { choices: readonly (infer Choice)[] }
    ? Choice
    : Plain[Specs[Name]['control']]
}

export const SETTING_NAMES = Object.keys(SETTINGS) as SettingName[]

export function defaultSettings(): Settings {
  return Object.fromEntries(SETTING_NAMES.map((name) => [name, SETTINGS[name].default])) as unknown as Settings
}

export type Language = Exclude<Settings['language'], 'system'>

export function languageOf(setting: Settings['language'], systemLocale: string): Language {
  if (setting !== 'system') return setting
  return systemLocale.startsWith('zh') ? 'zh' : 'en'
}
