import { isAbsolute, join } from 'node:path'
import { z } from 'zod'
import { messageOf } from '#shared/errors.ts'
import { defaultSettings, SETTING_NAMES, SETTINGS, type SettingName, type Settings } from '#shared/settings.ts'
import { parseAddress } from '../harness/address.ts'
import { expandTilde, readRegularFile } from '../places.ts'

export const SETTINGS_FORMAT = 1

const FOLDER = z.string().trim().transform(expandTilde).refine(isAbsolute)
/** Only the origin is a setting. A token that came with it is kept elsewhere. */
const ADDRESS = z
  .string()
  .transform((text) => text.trim() && parseAddress(text)?.origin)
  .pipe(z.string())
const LINE = z
  .string()
  .trim()
  .max(4096)
  .regex(/^\P{Cc}*$/u)
const FILE = z.looseObject({ formatVersion: z.int().default(SETTINGS_FORMAT) })

export function schemaOf(name: SettingName): z.ZodType<Settings[SettingName]> {
  const spec = SETTINGS[name]
  switch (spec.control) {
    case 'choice':
      return z.enum(spec.choices)
    case 'switch':
      return z.boolean()
    case 'number':
      return z.int().min(spec.min).max(spec.max)
    case 'address':
      return ADDRESS
    case 'text':
      return LINE.regex(spec.pattern)
    case 'lines':
      return z.array(LINE.min(1).regex(spec.pattern)).max(100)
    case 'folders':
      return z.array(FOLDER).max(100)
  }
}

export interface SettingsFile {
  path: string
  values: Settings
  /** All that the file holds, so that saving keeps what this version does not know. */
  stored: z.infer<typeof FILE>
  /** Why the file, or a part of it, could not be used. */
  fault: string | undefined
}

/** Reads the settings and changes nothing. Whatever is unusable gets its default. */
export function readSettings(dataFolder: string): SettingsFile {
  const path = join(dataFolder, 'settings.json')
  const file: SettingsFile = { path, values: defaultSettings(), stored: FILE.parse({}), fault: undefined }
  try {
    const text = new TextDecoder('utf-8', { fatal: true }).decode(readRegularFile(path))
    const parsed = FILE.safeParse(JSON.parse(text))
    if (!parsed.success) return { ...file, fault: 'it must be an object, and "formatVersion" a whole number' }
    file.stored = parsed.data
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ENOENT' ? file : { ...file, fault: messageOf(error) }
  }
  for (const name of SETTING_NAMES) {
    const value = schemaOf(name).optional().safeParse(file.stored[name])
    if (value.data !== undefined) Object.assign(file.values, { [name]: value.data })
    if (value.success || file.stored.formatVersion > SETTINGS_FORMAT) continue
    file.fault = `"${name}": ${value.error.issues[0]!.message}`
    delete file.stored[name]
  }
  return file
}
