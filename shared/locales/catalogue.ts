import type { Language } from '../settings.ts'
import type * as en from './en.ts'

/** Every text of the English, but for the singular forms, which a language may not need. */
type Translation<T> = {
  [K in keyof T as K extends `${string}_one` ? never : K]: T[K] extends string ? string : Translation<T[K]>
}

export type Catalogue = Translation<typeof en>

/** Loads a language when it is first needed. Code that only speaks English imports its feature's file instead. */
export function catalogueOf(language: Language): Promise<Catalogue> {
  return language === 'zh' ? import('./zh.ts') : import('./en.ts')
}
