import { join } from 'node:path'

/** The built code is in `out/main`, two folders below the package. */
export const APP_ROOT = join(import.meta.dirname, '../..')

export const APP_ID = 'app.dsh-companion'
export const ICON = join(APP_ROOT, 'resources/icon.png')

/** The sample sessions, the richest first. */
export const SAMPLES = ['invoice-rounding.zip', 'stock-check.jsonl.zstd', 'release-notes.jsonl.zstd'].map((name) =>
  join(APP_ROOT, 'resources/samples', name),
)
