import { hash } from 'node:crypto'
import type { TextRow } from '#shared/rows.ts'
import { textOf, type Block, type Body, type LogEvent, type Prompt, type Relayed } from '../events/event.ts'
import { classifyEnd } from '../failures/classify.ts'
import { noteActivity } from './activity.ts'
import { askApproval, decideApproval } from './approvals.ts'
import { addChild, addReport, hear, loseWork, newBackground, noteJob } from './background.ts'
import { followTree } from './branches.ts'
import { expectMiss, noteChoice, noteRewrite } from './cache.ts'
import { addCall, addResult, markPruned, noteRequested } from './calls.ts'
import { charge } from './charges.ts'
import { notePrompt } from './deeds.ts'
import { addFinding } from './findings.ts'
import { cut, noteDescriptor } from './lineage.ts'
import { markRead, splice } from './queues.ts'
import { addAnswer, addCompaction, addRetry, addStream, startRequest } from './requests.ts'
import { followSeq, leaveBranches } from './sequence.ts'
import { addNote, addRow, previewOf, type Place, type Session } from './session.ts'
import { putOnSurface } from './surface.ts'
import { countEvent } from './tally.ts'
import { endTurn, ensureTurn, resumeTurn, startTurn, takeUpTurn, turnOf } from './turns.ts'

/** Adds the events of one record to the session. Opening, following, indexing and the report are all this, over and over. */
export function foldRecord(session: Session, position: number, events: LogEvent[]): void {
  const { header, lineage } = session
  const older = header?.inherited === 'older' ? (lineage.older ??= { last: undefined, hasEnded: false }) : undefined
  const time = older && events.at(-1)?.time
  if (older && time !== undefined && time >= (header!.createdAt ?? 0)) {
    older.hasEnded = true
    cutAfterOlder(session)
  }
  for (const event of events) fold(session, position, event)
  if (older?.hasEnded === false && time !== undefined) older.last = { position, seq: session.sequence.next! - 1, time }
}

/** Also for the end of a file, since a fork that has done nothing yet has no event of its own to cut before. */
export function cutAfterOlder(session: Session): void {
  const { older } = session.lineage
  if (!older?.last) return
  cutOff(session, older.last, older.last.seq + 1)
  older.last = undefined
}

function fold(session: Session, position: number, event: LogEvent): void {
  const { header, lineage, sequence } = session
  const at: Place = { position, seq: event.seq ?? sequence.next ?? 0, time: event.time }
  if (event.seq === undefined) sequence.unnumbered ??= position
  if (event.node) followTree(session, at, event.node)
  followSeq(session, at, event.count)
  countEvent(session.tally, event)
  if (at.time !== undefined) {
    const wasWorking = session.turns.open !== undefined && session.calls.waitingForUser.size === 0
    noteActivity(session.activity, at.time, wasWorking)
  }

  const shown = apply(session, at, event)
  if (shown && event.replaces) noteRewrite(session, event.body)
  if (shown) putOnSurface(session, at, event.replaces, shown)

  const inherited = header?.inherited
  if (typeof inherited === 'number' && inherited > 0 && lineage.cutSeq === undefined && sequence.next! >= inherited) {
    cutOff(session, at, inherited)
  }
}

/** For a message that the model sees, returns the rows that show it. */
function apply(session: Session, at: Place, { type, body, replaces }: LogEvent): number[] | void {
  switch (body.kind) {
    case 'stream':
      return addStream(session, at, body.stream)
    case 'bookkeeping':
      return
    case 'turn-start':
      if (body.unlessOpen && session.turns.open !== undefined) return
      if (body.goesOn && takeUpTurn(session)) return
      leaveBranches(session, at.seq)
      return startTurn(session, at, body.turn)
    case 'turn-end':
      return endTurn(session, at, body)
    case 'turn-resumed':
      return resumeTurn(session)
    case 'request-start':
      return void startRequest(session, at.time)
    case 'request':
      session.surface.headers.push(at.position)
      session.requests.provider = body.provider
      if (body.model !== undefined) changeSetting(session, at, { kind: 'setting', setting: 'model', value: body.model })
      if (body.system !== undefined) addSystemPrompt(session, at, body.system)
      return
    case 'prompt':
      return addPrompt(session, at, body)
    case 'relayed':
      hear(session, at, body.notice, 'read')
      return addRelayed(session, at, body)
    case 'splice':
      for (const { notice } of body.inserted) hear(session, at, notice, 'queued')
      return splice(session, at, body)
    case 'context':
      hear(session, at, body.notice, 'read')
      if (body.source === 'system-prompt') return addSystemPrompt(session, at, textOf(body.blocks))
      return [addText(session, at, 'context', body.blocks, body.source).id]
    case 'answer':
      noteRequested(session, body)
      return addAnswer(session, at, body)
    case 'retry':
      return addRetry(session, at, body)
    case 'call':
      ensureTurn(session, at, body.turn)
      return addCall(session, at, body)
    case 'result': {
      const row = replaces ? markPruned(session, body) : addResult(session, at, body)
      return body.rootCallId === undefined ? (row ? [row.id] : []) : undefined
    }
    case 'approval-asked':
      return askApproval(session, at, body)
    case 'approval-decided':
      return decideApproval(session, at, body)
    case 'setting':
      noteChoice(session, body)
      return changeSetting(session, at, body)
    case 'title':
      session.title = previewOf(body.title) || session.title
      session.titledAt = { position: at.position, seq: at.seq }
      return
    case 'descriptor':
      return noteDescriptor(session, at, body)
    case 'child':
      return addChild(session, body)
    case 'job':
      return noteJob(session, at, body)
    case 'seed-end':
      return endSeed(session, at, body.inherited)
    case 'compaction-start':
      session.requests.compactingSince = at.time
      return
    case 'compaction':
      return addCompaction(session, at, body)
    case 'usage':
      return charge(session, at.time, body)
    case 'checkpoint':
      expectMiss(session)
      return []
    case 'note':
      noteChoice(session, body)
      return void addNote(session, at, body.topic, body.text)
    case 'unknown':
      if (!body.ignorable) addFinding(session, at, 'unknown-event', { type: previewOf(type) })
      return void addNote(session, at, 'unknown', type)
    case 'unsupported':
      return void addNote(session, at, 'unknown', type)
  }
}

function addText(session: Session, at: Place, kind: TextRow['kind'], blocks: Block[], source?: string): TextRow {
  const row = addRow<TextRow>(session, at, { kind, preview: previewOf(textOf(blocks)), source })
  const attachments = blocks.filter(({ type }) => type === 'image' || type === 'other').length
  if (attachments > 0) row.attachments = attachments
  return row
}

function addPrompt(session: Session, at: Place, prompt: Prompt): number[] {
  const row = addText(session, at, 'prompt', prompt.said ?? prompt.blocks)
  session.firstPrompt ||= row.preview
  markRead(session, prompt, row)
  notePrompt(session, at, prompt, row.id)
  return [row.id]
}

/** What the parent says is a prompt. What any other agent says is a report. */
function addRelayed(session: Session, at: Place, { source, said, senderId, notice }: Relayed): number[] {
  const isParent =
    senderId !== undefined && senderId === session.header?.parentId && session.header.origin === 'subagent'
  const from = source !== 'agent' ? source : isParent ? 'parent' : undefined
  const row = addText(session, at, from ? 'prompt' : 'report', said)
  if (from) {
    row.from = from
    session.firstPrompt ||= row.preview
  } else {
    row.senderId = senderId && previewOf(senderId)
    row.senderOutcome = notice && classifyEnd(notice.end, {}, true).outcome
    addReport(session, row)
  }
  return [row.id]
}

/** DSH repeats the system prompt with many requests. Only a change gets a row. */
function addSystemPrompt(session: Session, at: Place, text: string): number[] {
  const digest = hash('sha1', text, 'base64')
  if (text === '' || digest === session.systemPromptDigest) return []
  session.systemPromptDigest = digest
  session.cache.systemRowId = addText(session, at, 'context', [{ type: 'text', text }], 'system-prompt').id
  return [session.cache.systemRowId]
}

/** The settings that a session starts with are in its summary. A later change gets a row. */
function changeSetting(session: Session, at: Place, { setting, value }: Extract<Body, { kind: 'setting' }>): void {
  const before = session.settings[setting]
  session.settings[setting] = value
  // The header names the directory that the session starts in.
  const isChange =
    setting === 'directory'
      ? value !== (before ?? session.header?.cwd)
      : session.totals.turns > 0 && before !== undefined && before !== value
  if (isChange) addNote(session, at, setting, value)
}

function endSeed(session: Session, at: Place, inherited: boolean): void {
  const seed = session.header?.inherited
  // Before format 2, an ancestor's cut inside the inherited history looks just like a restart.
  const mayBeCut = typeof seed === 'number' && at.seq < seed
  if (inherited && seed !== 0) return cutOff(session, at, at.seq)
  if (session.totals.turns === 0 || mayBeCut) return
  // DSH unloads a subagent whenever it has finished, and loads it again for a follow-up.
  const ending = turnOf(session, session.rows.length)?.ending ?? 'interrupted'
  if (session.header?.origin !== 'subagent' || ending === 'interrupted') addNote(session, at, 'restart', '')
  loseWork(session)
}

/** What was running when a session was copied goes on in the original. */
function cutOff(session: Session, at: Place, cutSeq: number): void {
  cut(session, at, cutSeq)
  // A fork or a subagent is given its own instructions.
  expectMiss(session)
  session.background = newBackground()
}
