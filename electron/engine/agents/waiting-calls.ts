import { prettyJson } from '../json.ts'
import type { Action } from '../log/events/event.ts'
import { readExcerpt, type Excerpt } from '../log/log.ts'
import { onBranch } from '../log/model/branches.ts'
import { callOf } from '../views/texts.ts'
import { visible } from '../visible.ts'
import { kindOf } from './kinds/kinds.ts'
import type { Machine } from './machine.ts'
import type { Task } from './task.ts'
import { findTranscript } from './transcripts.ts'

/** An agent cuts off a dialog that is taller than its pane. Its transcript has the whole of what it asks leave for. */

const TAIL_BYTES = 2 * 1024 * 1024

/** A dialog is looked at every second, and its transcript stands still meanwhile. */
const lastRead = new Map<string, { version: string; calls: string[] }>()

function commandOf(action: Action | undefined): string | undefined {
  if (action?.kind === 'program') return action.command ?? action.code
  return action?.kind === 'shell' ? action.command : undefined
}

/** The calls of the model's last answer that have no result yet, each as a command or as its arguments. */
function waitingCallsIn(log: Excerpt): string[] {
  const { rows, requests } = log.session
  const request = requests.spans.findLast(onBranch(log.session))
  return rows.slice(request?.rowId ?? rows.length).flatMap((row) => {
    const call = row.kind === 'call' && row.resultPosition === undefined && callOf(log, row)
    if (!call) return []
    return visible(commandOf(call.action) ?? `${call.tool} ${prettyJson(call.args) ?? ''}`)
  })
}

export async function waitingCalls(machine: Machine, task: Task): Promise<string[]> {
  const transcript = await findTranscript(machine, task)
  if (!transcript) return []
  const { size, read } = transcript
  const version = `${size} ${task.session?.value}`
  const known = lastRead.get(task.taskId)
  if (known?.version === version) return known.calls
  const from = Math.max(0, size - TAIL_BYTES)
  const calls = waitingCallsIn(readExcerpt(await read(from, size - from), kindOf(task.kind).logFormat))
  lastRead.set(task.taskId, { version, calls })
  return calls
}
