import { fail, problem, type Problem } from '#shared/errors.ts'
import { OWN_MESSAGE_CHARS, type Outgoing, type Presence } from '#shared/messaging.ts'
import type { Settings } from '#shared/settings.ts'
import { withoutControls } from '#shared/text.ts'

/** What may be sent, to whom, and in what words. Nothing here touches a session. */

const TITLE_CHARS = 60
const FRAME_OPENING = 'Cross-session message from another session of this harness.'
const FRAME_LINE =
  /cross-session message from another session|^\W*from-session\s*:|-{2,}\s*message (?:begins|ends)\s*-{2,}/im

export function shortened(text: string, maxChars: number): string {
  const chars = Array.from(withoutControls(text).replace(/\s+/g, ' ').trim())
  return chars.length <= maxChars ? chars.join('') : `${chars.slice(0, maxChars - 1).join('')}…`
}

/** Without the blank lines around it. The first line keeps its indentation, which in code has a meaning. */
export function tidied(text: string): string {
  return text.trimEnd().replace(/^\s*\n/, '')
}

/** Refuses a text that is empty or too long, or that between sessions could pass for the frame. Nothing is ever cut. */
export function checkText(
  { text, sessionId, fromId }: Omit<Outgoing, 'mode'>,
  { max = OWN_MESSAGE_CHARS, hasImages = false } = {},
): void {
  const body = tidied(text)
  if (body === '' && !hasImages) fail('empty-body')
  const length = body.length <= max ? body.length : Array.from(body).length
  if (length > max) fail('too-long', { length, max })
  if (fromId === undefined) return
  if (fromId === sessionId) fail('self-send')
  if (FRAME_LINE.test(body.normalize('NFKC').replace(/\p{Cf}/gu, ''))) fail('imitates-frame')
}

/** A parent alone makes a fork, which takes messages. A session that may be cold counts as cold. */
export function refusalFor(
  sessionId: string,
  row: { origin?: string; isArchived?: boolean } | undefined,
  presence: Presence,
  settings: Settings,
): Problem | undefined {
  if (!row) return problem('not-found', { name: sessionId })
  if (row.origin === 'subagent') return problem('not-messageable')
  // DSH would accept the message, and drop it.
  if (row.isArchived) return problem('archived')
  if (settings.allowResume || !isAsleep(presence)) return undefined
  return settings.faults?.allowResume ?? problem(presence === 'cold' ? 'resume-disabled' : 'maybe-cold')
}

export function isAsleep(presence: Presence): boolean {
  return presence === 'cold' || presence === 'idle'
}

/** DSH logs every sender as the user, so another session can be named only in the text. */
export function framed({ text, mode, fromId = 'unknown' }: Outgoing, senderTitle: string | undefined): string {
  const title = senderTitle ? ` (${JSON.stringify(shortened(senderTitle, TITLE_CHARS))})` : ''
  const sender = `from-session: ${withoutControls(fromId)}${title}`
  return [
    FRAME_OPENING,
    sender,
    `delivery: ${mode}`,
    '--- message begins ---',
    tidied(text),
    '--- message ends ---',
  ].join('\n')
}
