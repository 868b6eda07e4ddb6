import type { TaskDetail, TaskMessage } from '#shared/agents.ts'
import { toProblem } from '#shared/errors.ts'
import { head } from '#shared/text.ts'
import { parseInbox } from './agent-files.ts'
import { restoresOf } from './changes/restore.ts'
import { diffOf, workedAlongside } from './changes/rounds.ts'
import { objectiveIn } from './envelope.ts'
import { gather } from './evidence.ts'
import { keptOf, type Kept } from './kept.ts'
import { readText } from './machine.ts'
import type { Fleet } from './fleet.ts'
import { followUpsOf } from './receipts.ts'
import { isInRound, statusOf, type Task } from './task.ts'
import { findTranscript } from './transcripts.ts'
import { lookAt } from './typing.ts'

const MESSAGES = 200

/** All there is to read about a task. It changes nothing: the agent's inbox is left for its DSH session to consume. */
export async function taskDetail(fleet: Fleet, task: Task): Promise<TaskDetail> {
  const kept = await keptOf(fleet, task)
  const detail: TaskDetail = {
    objective: task.objective ?? '',
    changes: kept.changes,
    restores: await restoresOf(fleet, task),
    messages: await followUpsOf(fleet, task),
    hasTranscript: false,
    spawnedBy: task.origin?.sessionId,
  }
  try {
    await addFromMachine(fleet, task, detail, kept)
  } catch (error) {
    detail.problem = toProblem(error)
  }
  detail.changes &&= { ...detail.changes, alongside: workedAlongside(task, await fleet.state.tasks()) }
  return detail
}

async function addFromMachine(fleet: Fleet, task: Task, detail: TaskDetail, kept: Kept): Promise<void> {
  const { maxResultChars, maxDiffBytes } = fleet.settings
  const machine = fleet.machine(task.machine)
  const read = async (name: string): Promise<string> =>
    (await readText(machine, machine.join(task.artifactDir, name)))?.text ?? ''
  const cut = (text: string): string =>
    text.length > maxResultChars
      ? `${head(text, maxResultChars)}\n…[truncated ${text.length - maxResultChars} chars]`
      : text
  const isAtWork = isInRound(task)
  const { round, result } = await gather(machine, task)

  detail.objective ||= objectiveIn(await read('prompt.md'))
  detail.hasTranscript = (await findTranscript(machine, task)) !== undefined
  detail.result = result && { meta: result.meta, body: cut(result.body), isEarlier: result.isEarlier }
  detail.messages = inOrder([...parseInbox(await read('inbox.ndjson'), 'agent'), ...(detail.messages as Timed[])]).map(
    (message) => ({ ...message, text: cut(message.text) }),
  )
  const answers = {
    transcript: round?.final?.text,
    result: result?.isEarlier ? undefined : result?.body || result?.meta.summary,
    pane: kept.screen,
  }
  const [source, text] = Object.entries(answers).find(([, found]) => found) ?? []
  if (text && !isAtWork) detail.answer = { source: source as keyof typeof answers, text: cut(text) }

  if (task.state.phase === 'unconfirmed') {
    const pane = await fleet.paneOf(task)
    const screen = pane?.agent && (await lookAt(fleet.herdr(task.machine), pane.agent))
    detail.unconfirmed = { text: task.state.prompt.text, inPane: screen?.editor === 'draft' }
  }
  // What was kept may be of an earlier round, or of a look that another process beat to the record.
  const end = task.snapshots?.rounds.at(-1)?.end
  const isKept = kept.changes && (task.snapshots ? end !== undefined && end === kept.end : !isAtWork)
  if (!isKept && statusOf(task) !== 'starting' && task.promptedAt !== undefined)
    detail.changes = (await diffOf(machine, task, maxDiffBytes))?.changes ?? detail.changes
}

type Timed = TaskMessage & { time: number }

/** Agents often leave the time out. Those lines keep their order, before the dated ones. */
function inOrder(messages: Timed[]): TaskMessage[] {
  return messages
    .toSorted((a, b) => (a.time || 0) - (b.time || 0))
    .slice(-MESSAGES)
    .map(({ from, type, text }) => ({ from, type, text }))
}
