import type { FailureGroup } from '#shared/library.ts'
import { withoutControls } from '#shared/text.ts'
import { commandCause, messageCause } from '../log/failures/cause.ts'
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

/**
 * The command or message, and its pattern only if the members differ in it. That is made anew from the masked text:
 * the stored one has lost its digits, which can hide a key from the rules and still give most of it away.
 */
function causeShown(group: FailureGroup, example: string, tellingLine: string): string {
  if (group.cause === commandCause(group.example)) return group.subjectCount > 1 ? commandCause(example) : example
  const [message, count] = tellingLine ? [tellingLine, group.tellingLineCount] : [example, group.subjectCount]
  return count > 1 ? messageCause(message) : message
}

export function failuresCsv(index: IndexFile, groups: FailureGroup[]): string {
  const rows = groups.map((group) => {
    const { tool, kind, count, sessions, passedLater, lastAt, example, tellingLine = '' } = group
    const lastSeen = lastAt === undefined ? undefined : new Date(lastAt).toISOString()
    const sources = sourcesOfGroup(index, group)
    const [tried = '', told = ''] = [example, tellingLine].map((text) => maskExcerpt(text, sources))
    return [
      maskSecrets(tool),
      kind,
      causeShown(group, tried, told),
      count,
      sessions,
      passedLater,
      lastSeen,
      tried,
      told,
    ]
  })
  return [COLUMNS, ...rows].map((row) => `${row.map(cell).join(',')}\r\n`).join('')
}
