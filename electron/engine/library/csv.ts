import type { FailureGroup } from '#shared/library.ts'
import { MASK } from '#shared/share.ts'
import { withoutControls } from '#shared/text.ts'
import { maskExcerpt, maskSecrets } from '../secrets/mask.ts'
import type { IndexFile } from './index-file.ts'
import { sourcesOfGroup } from './sources.ts'

const COLUMNS = ['tool', 'kind', 'cause', 'count', 'sessions', 'passed_later', 'last_seen', 'example', 'telling_line']

/** A spreadsheet runs a cell that starts like a formula, quoted or not. An apostrophe makes it text. */
function cell(value: string | number | undefined): string {
  if (typeof value !== 'string') return String(value ?? '')
  const text = withoutControls(value).replace(/^\s*[=+\-@＝＋－＠]/, "'$&")
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text
}

export function failuresCsv(index: IndexFile, groups: FailureGroup[]): string {
  const rows = groups.map((group) => {
    const { tool, kind, cause, count, sessions, passedLater, lastAt, example, tellingLine = '' } = group
    const lastSeen = lastAt === undefined ? undefined : new Date(lastAt).toISOString()
    const sources = sourcesOfGroup(index, group)
    const shown = [example, tellingLine].map((text) => maskExcerpt(text, sources))
    // A cause is its example without the digits, which can hide a key from the rules and still give most of it away.
    const safeCause = shown.some((text) => text.includes(MASK)) ? MASK : maskExcerpt(cause, [])
    return [maskSecrets(tool), kind, safeCause, count, sessions, passedLater, lastSeen, ...shown]
  })
  return [COLUMNS, ...rows].map((row) => `${row.map(cell).join(',')}\r\n`).join('')
}
