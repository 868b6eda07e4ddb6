import type { CallRow, TurnRow } from '#shared/rows.ts'
import { MASK } from '#shared/share.ts'
import { head, withoutControls } from '#shared/text.ts'
import { maskExcerpt } from '../secrets/mask.ts'
import { textOf, type Asked, type Result, type ShellEnd } from '../log/events/event.ts'
import { parseJson } from '../json.ts'
import { commandEnd } from '../log/failures/classify.ts'
import { tellingLine } from '../log/failures/telling-line.ts'
import type { Log } from '../log/log.ts'
import { isProcessFailure } from '../views/facts.ts'
import { callOf, laterOutputs, ownText, resultOf } from '../views/texts.ts'
import { clip, holdsConversation, redactText, redactValue } from './redact.ts'

/** The report's entries for single calls. Their keys are dsh-developer's. */

type Process = ShellEnd & { evidence: 'dsh-shell-rendered-status' | 'dsh-job-status' }

interface Output {
  summary: string
  truncated: boolean
}

interface Identity {
  callId: string
  name: string | null
  turn: number | null
}

export interface CallSample extends Identity {
  step: number | null
  seq: number
  arguments: unknown
  argumentsTruncated: boolean
  argumentsValid: boolean
  status: 'pending' | 'succeeded' | 'failed' | 'ambiguous'
  result: (Output & { isError: boolean; omittedBlocks: number; process?: Process }) | null
}

export type ErrorSample = Identity & Output & { seq: number }
export type ProcessSample = ErrorSample & Process & { step: number | null; command: string; tellingLine?: string }

const ID_CHARS = 256
const JSON_CHARS = 1_000_000

/** An id is not redacted: real ones look random, and they are how a reader finds the call again. */
export function identifier(text: string): string {
  return withoutControls(head(text, ID_CHARS))
}

function identityOf({ callId, tool, turn }: CallRow): Identity {
  return { callId: identifier(callId), name: identifier(tool) || null, turn: turn ?? null }
}

/** A result whose call is lost is judged by the name of its tool. */
function askedOf(log: Log, row: CallRow): Asked {
  return callOf(log, row) ?? log.format.tools.describe(row.tool, undefined)
}

function outputOf(log: Log, row: CallRow, result: Result | undefined): Output {
  // Even its errors quote what was said, so only their code is kept.
  if (log.format.tools.relaysConversation(askedOf(log, row))) {
    return { summary: `${result?.errorCode ? `${identifier(result.errorCode)} ` : ''}[redacted]`, truncated: false }
  }
  const output = textOf(result?.blocks ?? [])
  // In JSON, a value is also known by its key.
  const parsed = /^\s*[{[]/.test(output) && output.length < JSON_CHARS ? parseJson(output) : undefined
  const safe = parsed === undefined ? undefined : redactValue(parsed)
  const { text, truncated } = safe ? clip(JSON.stringify(safe.value)) : redactText(output)
  return { summary: text, truncated: truncated || safe?.truncated === true }
}

function processOf(row: CallRow, result: Result | undefined): Process | undefined {
  if (!result || !isProcessFailure(row)) return undefined
  const end = row.work ? undefined : commandEnd(result, row.subject)
  if (end) return { evidence: 'dsh-shell-rendered-status', ...end }
  return row.outcome === 'signal'
    ? { evidence: 'dsh-job-status', kind: 'signal', signal: row.detail }
    : { evidence: 'dsh-job-status', kind: 'nonzero-exit', exitCode: Number(row.detail) }
}

function statusOf(row: CallRow, result: Result | undefined): CallSample['status'] {
  if (row.ambiguous) return 'ambiguous'
  if (!result || (row.work && row.work.endPosition === undefined)) return 'pending'
  return result.isError || row.outcome === 'tool-error' || row.outcome === 'subagent-failed' ? 'failed' : 'succeeded'
}

export function callSample(log: Log, row: CallRow): CallSample {
  const asked = askedOf(log, row)
  const { args } = asked
  const result = resultOf(log, row)
  const { value, truncated } =
    args && log.format.tools.relaysConversation(asked) ? redactValue(withoutSpeech(args)) : redactValue(args ?? null)
  return {
    ...identityOf(row),
    step: row.step ?? null,
    seq: row.seq,
    arguments: value,
    argumentsTruncated: truncated,
    argumentsValid: args !== undefined,
    status: statusOf(row, result),
    result: result
      ? {
          isError: result.isError,
          ...outputOf(log, row, result),
          omittedBlocks: result.blocks.filter(({ type }) => type !== 'text').length,
          process: processOf(row, result),
        }
      : null,
  }
}

/** Keeps a label and flags. Any other text or list is something that an agent says to somebody. */
function withoutSpeech(args: object): object {
  const isSpeech = (key: string, value: unknown): boolean =>
    key !== 'description' && (typeof value === 'string' || typeof value === 'object')
  return Object.fromEntries(
    Object.entries(args).map(([key, value]) => [key, isSpeech(key, value) ? '[redacted]' : value]),
  )
}

export function errorSample(log: Log, row: CallRow): ErrorSample {
  return { ...identityOf(row), seq: row.resultSeq!, ...outputOf(log, row, resultOf(log, row)) }
}

export function processSample(log: Log, row: CallRow): ProcessSample {
  const own = resultOf(log, row)
  const result = own && { ...own, blocks: [own.blocks, ...laterOutputs(log, row)].flat() }
  const { action } = askedOf(log, row)
  const command = redactText((action.kind === 'shell' && action.command) || '')
  const { summary, truncated } = outputOf(log, row, result)
  const output = textOf(result?.blocks ?? [])
  const line = holdsConversation(output) ? MASK : tellingLine(output)
  return {
    ...identityOf(row),
    step: row.step ?? null,
    seq: row.work?.endSeq ?? row.resultSeq!,
    command: command.text,
    ...processOf(row, result)!,
    summary,
    truncated: truncated || command.truncated,
    tellingLine: line && withoutControls(holdsConversation(line) ? MASK : maskExcerpt(line, [output])),
  }
}

/** The error that the last turn to end, ended on. */
export function endingError(log: Log): { code: string | null; message: string } | null {
  const { rows } = log.session
  const turn = rows.findLast((row) => row.kind === 'turn' && row.ending !== undefined) as TurnRow | undefined
  if (turn?.ending !== 'error' && turn?.ending !== 'failed') return null
  const error = rows.slice(turn.id).findLast((row) => row.kind === 'error' && row.position <= turn.endPosition!)
  if (error?.kind !== 'error') return null
  const message = redactText(ownText(log, error) || (error.tellingLine ?? '')).text
  return { code: error.detail === undefined ? null : redactText(error.detail, ID_CHARS).text, message }
}
