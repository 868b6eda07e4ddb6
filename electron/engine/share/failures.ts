import type { Cause, Occurrence } from '#shared/library.ts'
import type { Outcome } from '#shared/outcomes.ts'
import { joined, utc, type MarkdownDocument } from './document.ts'

export function outcomeOf(document: MarkdownDocument, outcome: Outcome, detail: string | undefined): string {
  return `${document.word(`outcomes.${outcome}`)}${detail ? ` (${document.text(detail)})` : ''}`
}

/**
 * A group of failures, with a line for each that is listed. Its cause is left out: that is a command without its
 * digits, which can hide a key from the patterns and still give most of it away.
 */
export function addGroup(
  document: MarkdownDocument,
  { tool, kind }: Cause,
  total: number,
  occurrences: (Occurrence & { title?: string | undefined; sources: string[] })[],
): void {
  document.add(`### ${joined(document.text(tool), outcomeOf(document, kind, undefined))}`)
  document.add(
    document.word(total > occurrences.length ? 'someOccurrences' : 'occurrences', {
      total,
      listed: occurrences.length,
    }),
  )
  const items = occurrences.map(({ title, turn, time, subject, tellingLine, detail, passedLater, sources }) => {
    const where = joined(
      title !== undefined && document.text(title, sources),
      turn !== undefined && document.word('turn', { turn }),
      utc(time),
      outcomeOf(document, kind, detail),
      passedLater && document.word('passedLater'),
    )
    const what = [subject, tellingLine ?? ''].map((text) => document.code(text, sources)).filter(Boolean)
    return [`- ${where}`, ...what.map((line) => `  - ${line}`)].join('\n')
  })
  document.add(items.join('\n'))
}
