import { letterOf, MAX_ATTEMPTS, type AgentChoice } from '#shared/attempts.ts'
import { fail } from '#shared/errors.ts'
import type { agentResult } from '../engine/agents/agent-result.ts'
import { checkWord, mergeText } from '../engine/agents/standing-text.ts'
import type { Task } from '../engine/agents/task.ts'
import type { ToldConcern } from '../engine/tools/concerns.ts'
import { columns, plural } from './output.ts'

export type Report = Awaited<ReturnType<typeof agentResult>> & { concerns: ToldConcern[] | undefined }

/** A list gives each attempt its own, and an empty entry leaves it the usual one. */
export function choicesOf({ attempts, kind, model, thinking }: AgentChoice & { attempts?: number }): AgentChoice[] {
  if (attempts === undefined) return [{}]
  if (attempts < 1 || attempts > MAX_ATTEMPTS) fail('bad-attempts', { max: MAX_ATTEMPTS })
  const pick = (name: string, written: string | undefined, index: number): string | undefined => {
    const list = written?.split(',') ?? ['']
    if (list.length !== 1 && list.length !== attempts) fail('bad-attempt-list', { name, max: attempts })
    return (list[index] ?? list[0]!).trim() || undefined
  }
  return Array.from({ length: attempts }, (_, index) => ({
    kind: pick('--kind', kind, index),
    model: pick('--model', model, index),
    thinking,
  }))
}

function timeText(ms: number | undefined): string {
  if (ms === undefined) return ''
  return ms < 90_000 ? `${Math.round(ms / 1000)} s` : `${Math.round(ms / 60_000)} min`
}

/** A row for each, and under the table what speaks against any of them. */
export function comparison(tasks: Task[], reports: Report[]): string[] {
  const letters = tasks.map(({ attempt }) => letterOf(attempt ?? { index: 0 }))
  const rows = reports.map(({ taskId, agent, status, summary, check, timing, usage, merge }, at) => {
    const { changed } = tasks[at]!
    return [
      letters[at]!,
      taskId,
      [agent.kind, agent.model].filter(Boolean).join(' '),
      tasks[at]!.ticket ? summary : status,
      check ? checkWord(check) : '',
      changed ? `${plural(changed.files, 'file')} +${changed.added} -${changed.removed}` : '',
      timeText(timing.workedMs),
      usage?.cost.text ?? '',
      merge ? mergeText(merge) : '',
    ]
  })
  const notes = reports.flatMap(({ error, check, concerns = [], warnings }, at) =>
    [error?.message, !check?.stale && check?.line, ...concerns.map(({ message }) => message), ...warnings].flatMap(
      (note) => (note ? `${letters[at]}: ${note}` : []),
    ),
  )
  const table = columns([['', 'Task', 'Agent', 'State', 'Check', 'Changes', 'Time', 'Cost', 'Merge'], ...rows])
  return notes.length > 0 ? [...table, '', ...notes] : table
}
