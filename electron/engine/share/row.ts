import { fail } from '#shared/errors.ts'
import { isAttempt, type Row } from '#shared/rows.ts'
import type { Content, Section } from '#shared/session.ts'
import type { Reference, RowSharing, ShareOptions } from '#shared/share.ts'
import { causeOf } from '../log/failures/cause.ts'
import type { Log } from '../log/log.ts'
import { isLeftBehind } from '../log/model/branches.ts'
import { isUnverified } from '../log/model/findings.ts'
import type { Session } from '../log/model/session.ts'
import { sectionsOf } from '../views/detail.ts'
import { titleOf } from '../views/facts.ts'
import { failureRows, occurrenceOf } from '../views/failures.ts'
import { CUT_MARK } from '../views/sections.ts'
import { ownText } from '../views/texts.ts'
import { DocumentBuilder, toned, type Part } from './builder.ts'
import type { SharedDocument, Span } from './document.ts'
import { addGroup } from './failures.ts'
import { sourcesOfRow, sourcesOfTitle } from './sources.ts'

const OCCURRENCES = 200

/** The lines on both sides of a cut may be parts of a credential that no pattern would still know. */
function wholeLines(text: string): string {
  const start = text.slice(0, text.indexOf(CUT_MARK)).split('\n').slice(0, -1)
  const end = text
    .slice(text.lastIndexOf(CUT_MARK) + CUT_MARK.length)
    .split('\n')
    .slice(1)
  return start.join('\n') + CUT_MARK + end.join('\n')
}

export function addContent(builder: DocumentBuilder, content: Content): void {
  if (content.kind === 'image') return builder.addOmission('image')
  if (content.kind === 'fields') return builder.addCode(content.text, 'json')
  if (content.kind === 'todos') {
    const items = content.todos.map(({ text, status }) => ({
      isDone: status === 'completed',
      span: builder.text(text),
    }))
    return builder.add({ kind: 'todos', items })
  }
  const isCut = (content.kind === 'diff' ? content.omittedLines : content.omittedChars) > 0
  if (content.kind === 'diff') builder.addDiff(content.lines)
  else {
    const text = (isCut ? wholeLines(content.text) : content.text).trimEnd()
    if (content.kind === 'markdown') builder.addProse(text)
    else builder.addCode(text, content.kind === 'code' ? content.language : 'text')
  }
  if (isCut) builder.addOmission('shortened')
}

function nameOf(builder: DocumentBuilder, log: Log, row: Row): Part[] {
  const outcome = isAttempt(row) && row.outcome !== 'ok' && builder.outcome(row.outcome, row.detail)
  switch (row.kind) {
    case 'turn':
      return [builder.label('turn', { turn: row.turn }), builder.ending(row.ending)]
    case 'call':
      // A command follows in full. What else a call is about, such as a path, may not.
      return [builder.text(row.tool), row.does !== 'shell' && builder.code(row.subject, [ownText(log, row)]), outcome]
    case 'note':
      return [builder.word('topics', row.topic), row.topic !== 'compaction' && builder.text(row.text)]
    case 'finding':
      return [builder.word('findings', row.finding.kind)]
    default:
      return [
        builder.word('kinds', row.kind),
        outcome,
        'from' in row && row.from && builder.word('from', row.from),
        'senderOutcome' in row && row.senderOutcome && builder.outcome(row.senderOutcome),
        'source' in row && builder.text(row.source ?? ''),
      ]
  }
}

export function headingOf(builder: DocumentBuilder, log: Log, row: Row): Part[] {
  const { session } = log
  const isUnsure = [row.position, row.kind === 'call' ? row.resultPosition : undefined].some((at) =>
    isUnverified(session, at),
  )
  return [
    ...nameOf(builder, log, row),
    'interrupted' in row && row.interrupted && builder.label('unfinished'),
    isLeftBehind(session, row) && builder.label('replaced'),
    isUnsure && builder.label('unverified'),
  ]
}

/** Without `imageOf`, images are left out. */
export async function addSections(
  builder: DocumentBuilder,
  sections: Section[],
  imageOf?: (attachmentId: string) => Promise<string | null>,
): Promise<void> {
  const paths = new Set(sections.flatMap(({ content }) => (content.kind === 'diff' ? content.path : [])))
  for (const { label, content } of sections) {
    const isGone = label === 'deleted' || label === 'moved'
    if (content.kind === 'diff' && (isGone || paths.size > 1))
      builder.addLine(builder.code(content.path), isGone && builder.word('fates', label))
    // A task and a report would run into each other.
    if (content.kind === 'markdown' && label !== 'text')
      builder.addLine(toned(builder.word('sections', label), 'quiet'))
    if (content.kind !== 'image' || !imageOf) {
      addContent(builder, content)
      continue
    }
    const url = await imageOf(content.attachmentId)
    if (url) builder.addImage(url, content.name)
    else builder.addOmission('noImage')
  }
}

function addSource(builder: DocumentBuilder, log: Log, row: Row, title: Span): void {
  const id = log.session.header?.id
  // The reference comes first, so that it is found when all of this is pasted into the search.
  builder.addLine(
    id !== undefined && builder.reference(id, row),
    title,
    row.turn !== undefined && builder.label('turn', { turn: row.turn }),
    builder.time(row.time),
  )
}

export async function rowDocument(
  log: Log,
  sharing: RowSharing,
  options: ShareOptions,
  title = titleOf(log.session),
): Promise<SharedDocument> {
  const builder = await DocumentBuilder.start(options)
  const { session } = log
  const row = session.rows[sharing.rowId] ?? fail('row-gone')
  addSource(builder, log, row, builder.text(title ?? '', sourcesOfTitle(log)))
  if (sharing.what === 'group' && isAttempt(row)) {
    const cause = JSON.stringify(causeOf(row))
    const group = failureRows(session, true).filter((other) => JSON.stringify(causeOf(other)) === cause)
    const listed = group
      .slice(0, OCCURRENCES)
      .map((other) => ({ ...occurrenceOf(other), sources: sourcesOfRow(log, other) }))
    addGroup(builder, causeOf(row), group.length, listed)
  }
  builder.addHeading(row.kind === 'turn' ? 2 : 3, ...headingOf(builder, log, row))
  await addSections(builder, sectionsOf(log, row))
  return builder.document
}

/** The row that a reference means: by its time and its number, or after a migration, by its time alone. */
export function rowOf({ rows }: Session, { kind, seq, time }: Reference): number | undefined {
  const ofKind = rows.filter((row) => row.kind === kind)
  const timed = ofKind.filter((row) => Math.trunc(row.time ?? 0) === time)
  return (timed.find((row) => row.seq === seq) ?? (time > 0 ? timed[0] : undefined))?.id
}
