import { isAbsolute } from 'node:path'
import { z } from 'zod'
import { SETTINGS, type SettingName, type Settings } from '#shared/settings.ts'
import { parseAddress } from '#shared/address.ts'
import { parseLimit } from '#shared/spending.ts'
import { expandTilde } from '../places.ts'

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
const MONEY = z.union([z.number().transform(String), LINE]).refine((text) => parseLimit(text) !== undefined)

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
    case 'money':
      return MONEY
    case 'text':
      return LINE.regex(spec.pattern)
    case 'lines':
      return z.array(LINE.min(1).regex(spec.pattern)).max(100)
    case 'folders':
      return z.array(FOLDER).max(100)
  }
}

/** The items of a list that a setting can have, and those that it cannot. Anything but a list has neither. */
export function sortItems(name: SettingName, value: unknown): { sound: string[]; wrong: unknown[] } {
  const items: unknown[] = Array.isArray(value) && Array.isArray(SETTINGS[name].default) ? value : []
  const parsed = items.map((item) => schemaOf(name).safeParse([item]).data as string[] | undefined)
  return { sound: parsed.flatMap((item) => item ?? []), wrong: items.filter((_item, index) => !parsed[index]) }
}
