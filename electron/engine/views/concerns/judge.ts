import { hash } from 'node:crypto'
import type { Concern, Judgement } from '#shared/concerns.ts'
import { judgeClaims } from './claims.ts'
import type { Evidence, Raised } from './evidence.ts'
import { editedTests, hiddenFailures, stuckFailures } from './failing-runs.ts'
import { historyOf, type Subagent } from './history.ts'

/** By time and not by position, since a conversion to a newer format moves the rows. */
function nameOf(sessionId: string | undefined, concern: Raised): string {
  const { kind, time, position } = concern
  return [sessionId, kind, 'checked' in concern ? concern.checked : '', time ?? `at ${position}`].join('\n')
}

/** A session's concerns. Where a subagent is missing, nothing is said that its log could have changed. */
export function judge(own: Evidence, subagents: Subagent[] = []): Judgement {
  const history = historyOf(own, subagents)
  const { raised: unsupported, borneOut } = judgeClaims(history, own)
  const all = [
    ...own.raised,
    ...hiddenFailures(history),
    ...stuckFailures(history),
    ...editedTests(history),
    ...unsupported,
  ]
  const named = new Map<string, number>()
  const concerns = all
    .toSorted((a, b) => a.rowId - b.rowId)
    .map((raised): Concern => {
      const name = nameOf(own.sessionId, raised)
      named.set(name, (named.get(name) ?? 0) + 1)
      const id = hash('sha256', `${name}\n${named.get(name)}`).slice(0, 32)
      return { ...raised, id, inLastTurn: raised.turnRowId === own.lastTurnRowId, isDismissed: false }
    })
  // That the tests pass says little in a turn where they were made to.
  const doubted = new Set(concerns.flatMap(({ kind, turnRowId }) => (kind === 'test-edited' ? [turnRowId] : [])))
  return {
    concerns,
    borneOut: borneOut.filter(({ checked, turnRowId }) => checked !== 'tests' || !doubted.has(turnRowId)),
  }
}
