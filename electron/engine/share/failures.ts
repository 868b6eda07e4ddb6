import type { Cause, Occurrence } from '#shared/library.ts'
import { spansOf, type DocumentBuilder } from './builder.ts'

/**
 * A group of failures, with a line for each that is listed. Its cause is left out: that is a command without its
 * digits, which can hide a key from the patterns and still give most of it away.
 */
export function addGroup(
  builder: DocumentBuilder,
  { tool, kind }: Cause,
  total: number,
  occurrences: (Occurrence & { title?: string | undefined; sources: string[] })[],
): void {
  const listed = occurrences.length
  builder.addHeading(3, builder.text(tool), builder.outcome(kind))
  builder.addLine(builder.label(total > listed ? 'someOccurrences' : 'occurrences', { total, listed }))
  const items = occurrences.map(({ title, turn, time, subject, tellingLine, detail, passedLater, sources }) => ({
    spans: spansOf(
      title !== undefined && builder.text(title, sources),
      turn !== undefined && builder.label('turn', { turn }),
      builder.time(time),
      builder.outcome(kind, detail),
      passedLater && builder.label('passedLater'),
    ),
    details: spansOf(builder.code(subject, sources), builder.code(tellingLine ?? '', sources)),
  }))
  builder.add({ kind: 'list', items })
}
