/** Every setting. The defaults, the validation and the settings panel all come from this table. */
export const SETTINGS = {
  folders: { control: 'folders' },
  theme: { control: 'choice', choices: ['system', 'light', 'dark'] },
  language: { control: 'choice', choices: ['system', 'en', 'zh'] },
} as const

export type SettingName = keyof typeof SETTINGS
export type SettingSpec = (typeof SETTINGS)[SettingName]

export type Settings = {
  [Name in SettingName]: (typeof SETTINGS)[Name] extends { choices: readonly (infer Choice)[] } ? Choice : string[]
}

export const SETTING_NAMES = Object.keys(SETTINGS) as SettingName[]

/** A choice starts as its first value, and a list as empty. */
export function defaultSettings(): Settings {
  const entries = Object.entries(SETTINGS).map(([name, spec]) => [name, 'choices' in spec ? spec.choices[0] : []])
  return Object.fromEntries(entries) as Settings
}

export type Language = Exclude<Settings['language'], 'system'>

export function languageOf(setting: Settings['language'], systemLocale: string): Language {
  if (setting !== 'system') return setting
  return systemLocale.startsWith('zh') ? 'zh' : 'en'
}
