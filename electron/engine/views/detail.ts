import { fail } from '#shared/errors.ts'
import { isFailure } from '#shared/outcomes.ts'
import { isAttempt, isText, type Row } from '#shared/rows.ts'
import type { Child, Detail, Section } from '#shared/session.ts'
import { parseJson, prettyJson, string } from '../json.ts'
import { causeOf } from '../log/failures/cause.ts'
import type { Log } from '../log/log.ts'
import { turnOf } from '../log/model/turns.ts'
import { ledgerRow } from './ledger.ts'
import { passOf } from './pass.ts'
import { blockSections, callSections, code } from './sections.ts'
import { blocksOf, callOf, laterOutputs } from './texts.ts'

export function detailOf(log: Log, rowId: number, children: Map<number, Child[]>): Detail {
  const row = log.session.rows[rowId] ?? fail('row-gone')
  const call = row.kind === 'call' ? callOf(log, row) : undefined
  const argumentsText = call?.args ? prettyJson(call.args) : string(call?.arguments)
  return {
    row: ledgerRow(log, row, children),
    sections: sectionsOf(log, row),
    arguments: argumentsText === undefined ? undefined : code(argumentsText, 'json'),
    raw: positionsOf(row)
      .filter((position) => position < log.lineCount)
      .map((position) => {
        const line = log.line(position)
        return { line: position + 1, content: code(prettyJson(parseJson(line)) ?? line, 'json') }
      }),
    cause: isAttempt(row) && isFailure(row.outcome) ? causeOf(row) : undefined,
    turnEndSeq: turnOf(log.session, rowId)?.endSeq,
    passed: isAttempt(row) ? passOf(log, row, children) : undefined,
  }
}

export function sectionsOf(log: Log, row: Row): Section[] {
  if (row.kind === 'call') {
    const own = callSections(log, row)
    const later = laterOutputs(log, row)
    if (row.work?.kind !== 'subagent') return [...own, ...blockSections(later.flat(), 'laterOutput', 'terminal')]
    return [...own, ...later.flatMap((blocks) => blockSections(blocks, 'report', 'markdown'))]
  }
  if (row.kind === 'error') return blockSections(blocksOf(log, row), 'output', 'terminal')
  const isProse =
    row.kind === 'answer' ||
    row.kind === 'report' ||
    row.kind === 'thinking' ||
    (row.kind === 'note' && row.topic === 'compaction')
  return isProse || isText(row) ? blockSections(blocksOf(log, row), 'text', isProse ? 'markdown' : 'text') : []
}

function positionsOf(row: Row): number[] {
  const other = row.kind === 'call' ? row.resultPosition : row.kind === 'turn' ? row.endPosition : undefined
  return [
    ...new Set([row.position, other ?? row.position, (row.kind === 'call' && row.work?.endPosition) || row.position]),
  ]
}
