import { placesFrom } from '../engine/places.ts'
import { readSettings } from '../engine/settings/settings-file.ts'
import { printWarnings, type OutputOptions } from './output.ts'

export function warnOfSettings(options: OutputOptions): void {
  printWarnings(readSettings(placesFrom(process.env).data).problems, options)
}
