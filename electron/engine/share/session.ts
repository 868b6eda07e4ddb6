import { fail } from '#shared/errors.ts'
import { isAttempt, type Row } from '#shared/rows.ts'
import type { Content } from '#shared/session.ts'
import { printReference, type Reference, type Shared, type ShareOptions, type Sharing } from '#shared/share.ts'
import { causeOf } from '../log/failures/cause.ts'
import type { Log } from '../log/log.ts'
import { isUnverified } from '../log/model/findings.ts'
import type { Session } from '../log/model/session.ts'
import { Pacer } from '../log/pacer.ts'
import { isShell } from '../log/tools.ts'
import { sectionsOf } from '../views/detail.ts'
import { titleOf } from '../views/facts.ts'
import { failureRows, occurrenceOf } from '../views/failures.ts'
import { CUT_MARK } from '../views/sections.ts'
import { ownText } from '../views/texts.ts'
import { joined, MarkdownDocument, utc } from './document.ts'
import { addGroup, outcomeOf } from './failures.ts'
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

function addContent(document: MarkdownDocument, content: Content): void {
  if (content.kind === 'image') return document.add(`_${document.word('image')}_`)
  if (content.kind === 'fields') return document.addCode(content.text, 'json')
  if (content.kind === 'todos') {
    return document.add(
      content.todos
        .map(({ text, status }) => `- [${status === 'completed' ? 'x' : ' '}] ${document.text(text)}`)
        .join('\n'),
    )
  }
  const isCut = (content.kind === 'diff' ? content.omittedLines : content.omittedChars) > 0
  if (content.kind === 'diff') {
    const { lines } = content
    const text = lines.map((line) => line.text.replaceAll('\r', '')).join('\n')
    document.addCode(
      text,
      'diff',
      lines.map(({ sign }) => (sign === 'gap' ? '@@' : sign)),
    )
  } else {
    const text = (isCut ? wholeLines(content.text) : content.text).trimEnd()
    if (content.kind === 'markdown') document.addProse(text)
    else document.addCode(text, content.kind === 'code' ? content.language.replace('shellscript', 'sh') : 'text')
  }
  if (isCut) document.add(`_${document.word('shortened')}_`)
}

function headingOf(document: MarkdownDocument, log: Log, row: Row): string {
  const outcome = isAttempt(row) && row.outcome !== 'ok' && outcomeOf(document, row.outcome, row.detail)
  switch (row.kind) {
    case 'turn':
      return `## ${joined(document.word('turn', { turn: row.turn }), document.word(`endings.${row.ending ?? 'open'}`), utc(row.time))}`
    case 'call':
      // A command follows in full. What else a call is about, such as a path, may not.
      return `### ${joined(document.text(row.tool), !isShell(row.tool) && document.code(row.subject, [ownText(log, row)]), outcome)}`
    case 'note':
      return `### ${joined(document.word(`topics.${row.topic}`), row.topic !== 'compaction' && document.text(row.text))}`
    case 'finding':
      return `### ${document.word(`findings.${row.finding.kind}`)}`
    default:
      return `### ${joined(document.word(`kinds.${row.kind}`), outcome, 'from' in row && document.word(`from.${row.from}`), 'senderOutcome' in row && row.senderOutcome && outcomeOf(document, row.senderOutcome, undefined), 'source' in row && document.text(row.source ?? ''))}`
  }
}

function addRow(document: MarkdownDocument, log: Log, row: Row): void {
  const { session } = log
  const isUnsure = [row.position, row.kind === 'call' ? row.resultPosition : undefined].some((at) =>
    isUnverified(session, at),
  )
  const isUnfinished = 'interrupted' in row && row.interrupted
  document.add(
    joined(
      headingOf(document, log, row),
      isUnfinished && document.word('unfinished'),
      isUnsure && document.word('unverified'),
    ),
  )
  for (const { content } of sectionsOf(log, row)) addContent(document, content)
}

function addSource(document: MarkdownDocument, log: Log, row: Row, title: string): void {
  const id = log.session.header?.id
  // The reference comes first, so that it is found when all of this is pasted into the search.
  document.add(
    joined(
      id !== undefined && `\`${printReference(id, row)}\``,
      title,
      row.turn !== undefined && document.word('turn', { turn: row.turn }),
      utc(row.time),
    ),
  )
}

async function addSession(
  document: MarkdownDocument,
  log: Log,
  { calls, background }: Extract<Sharing, { what: 'session' }>,
  title: string,
): Promise<void> {
  const { session } = log
  const { header, settings, lineage, rows } = session
  document.add(`# ${title || document.word('untitled')}`)
  document.add(joined(document.code(header?.id ?? ''), document.text(settings.model ?? ''), utc(header?.createdAt)))
  if (lineage.ownFrom > 0) document.add(`_${document.word('inherited')}_`)
  const pacer = new Pacer()
  for (const row of rows.slice(lineage.ownFrom)) {
    const isWanted = row.kind === 'call' ? calls : row.kind === 'thinking' || row.kind === 'context' ? background : true
    if (isWanted) addRow(document, log, row)
    if (pacer.isDue) await pacer.pause()
  }
}

export async function shareOf(
  log: Log,
  sharing: Sharing,
  options: ShareOptions,
  title = titleOf(log.session),
): Promise<Shared> {
  const { session } = log
  const document = new MarkdownDocument(options)
  const shownTitle = document.text(title ?? '', sourcesOfTitle(log))
  if (sharing.what === 'session') {
    await addSession(document, log, sharing, shownTitle)
    return document.shared
  }
  const row = session.rows[sharing.rowId] ?? fail('row-gone')
  addSource(document, log, row, shownTitle)
  if (sharing.what === 'group' && isAttempt(row)) {
    const cause = JSON.stringify(causeOf(row))
    const group = failureRows(session, true).filter((other) => JSON.stringify(causeOf(other)) === cause)
    const listed = group
      .slice(0, OCCURRENCES)
      .map((other) => ({ ...occurrenceOf(other), sources: sourcesOfRow(log, other) }))
    addGroup(document, causeOf(row), group.length, listed)
  }
  addRow(document, log, row)
  return document.shared
}

/** The row that a reference means: by its time and its number, or after a migration, by its time alone. */
export function rowOf({ rows }: Session, { kind, seq, time }: Reference): number | undefined {
  const ofKind = rows.filter((row) => row.kind === kind)
  const timed = ofKind.filter((row) => Math.trunc(row.time ?? 0) === time)
  return (timed.find((row) => row.seq === seq) ?? (time > 0 ? timed[0] : undefined))?.id
}
