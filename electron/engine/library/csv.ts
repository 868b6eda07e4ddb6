import type { FailureGroup } from '#shared/library.ts'
import { withoutControls } from '#shared/text.ts'
import { redactLines, withoutCutWord } from '../log/report/redact.ts'

const COLUMNS = ['tool', 'kind', 'cause', 'count', 'sessions', 'passed_later', 'last_seen', 'example', 'telling_line']

/** A spreadsheet runs a cell that starts like a formula, quoted or not. An apostrophe makes it text. */
function cell(value: string | number | undefined): string {
  if (typeof value !== 'string') return String(value ?? '')
  const text = withoutControls(withoutCutWord(redactLines(value))).replace(/^\s*[=+\-@＝＋－＠]/, "'$&")
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text
}

export function failuresCsv(groups: FailureGroup[]): string {
  const rows = groups.map(({ tool, kind, cause, count, sessions, passedLater, lastAt, example, tellingLine }) => {
    const lastSeen = lastAt === undefined ? undefined : new Date(lastAt).toISOString()
    // A cause is its example without the digits, which can hide a key from the patterns and still give most of it away.
    const isSecret = [example, tellingLine ?? ''].some((text) => redactLines(text) !== text)
    return [tool, kind, isSecret ? '[redacted]' : cause, count, sessions, passedLater, lastSeen, example, tellingLine]
  })
  return [COLUMNS, ...rows].map((row) => `${row.map(cell).join(',')}\r\n`).join('')
}
