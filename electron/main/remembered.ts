import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { app } from 'electron'
import { savePrivately } from '../engine/places.ts'

/** Conveniences kept beside Chromium's files. Losing one is no reason to trouble the user, so nothing here fails. */

const pathOf = (name: string): string => join(app.getPath('userData'), `${name}.json`)

export function recall(name: string): unknown {
  try {
    return JSON.parse(readFileSync(pathOf(name), 'utf8'))
  } catch {
    return undefined
  }
}

export function remember(name: string, value: object): void {
  try {
    savePrivately(pathOf(name), value)
  } catch (error) {
    console.error(error)
  }
}
