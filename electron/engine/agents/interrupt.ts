import { setTimeout } from 'node:timers/promises'
import { fail } from '#shared/errors.ts'
import { until } from '../until.ts'
import { FOLLOW_UP_TAG, isOurPrompt } from './envelope.ts'
import { gather } from './evidence.ts'
import type { Fleet } from './fleet.ts'
import { isReady, type Agent } from './herdr/records.ts'
import type { Screen } from './kinds/kind.ts'
import { kindOf } from './kinds/kinds.ts'
import { nameOf, type Task } from './task.ts'
import { agentNow, lookAt, typeThenEnter } from './typing.ts'
import { progressOf } from './verdict.ts'

/** Bringing an agent to a stop. One key is not enough: at a dialog or a picker it only dismisses that. */

const STOP_MS = 10_000
/** Two in quick succession mean something else to an agent that has just stopped. */
const AGAIN_MS = 1500
/** Keys that come together are read as one. */
const BETWEEN_KEYS_MS = 400
/** An agent that goes on to a message in its queue is idle for a moment. */
const AT_REST_MS = 600
const MOST_PRESSES = 8

/**
 * Whether the keys are about to put follow-ups of ours, and nothing else, back into the editor. It says so to one caller
 * only, since the keys that clear an editor may end the agent if they come twice.
 */
async function takesBackQueue(fleet: Fleet, task: Task, { editor, queued }: Screen): Promise<boolean> {
  if (editor !== 'empty' || queued.length === 0 || !queued.every((line) => line.startsWith(FOLLOW_UP_TAG))) return false
  let isOurs = false
  await fleet.state.patch(task, ({ awaited }) => {
    isOurs = (awaited ?? []).filter(({ receipt }) => receipt === 'queued').length >= queued.length
    return isOurs ? { awaited: awaited!.map((one) => ({ ...one, receipt: 'unconfirmed' })) } : {}
  })
  return isOurs
}

/** Whether the last prompt is ours, and the model has said nothing to it. */
async function isOursUnanswered(fleet: Fleet, task: Task): Promise<boolean> {
  const { round } = await gather(fleet.machine(task.machine), task)
  return round !== undefined && !round.final && isOurPrompt(task, round.prompt)
}

/** Outside a turn, a dialog is a notice or a question of trust. There is nothing to stop, and Escape would answer it. */
export async function asksOutsideTurn(fleet: Fleet, task: Task, agent: Agent): Promise<boolean> {
  return agent.agent_status === 'blocked' && progressOf(await gather(fleet.machine(task.machine), task)) === 'ended'
}

/** Resolves once the agent is seen to have stopped, with undefined if it has left its pane. */
export async function bringToStop(fleet: Fleet, task: Task, found: Agent): Promise<Agent | undefined> {
  const herdr = fleet.herdr(task.machine)
  const { interruptKeys, takesBack } = kindOf(task.kind)
  let pressed: { count: number; at: number; screen?: Screen } = { count: 0, at: 0 }
  let [lastSeenAtWork, hasTakenBackQueue, hasCommanded] = [0, false, false]

  async function press(agent: Agent, screen: Screen): Promise<void> {
    const atDialog = screen.editor === 'dialog'
    const isSeenAtWork = atDialog || screen.isWorking || agent.agent_status === 'working'
    // With its dialog dismissed or its queue sent, it is on its way to the next step, so there is no time to lose.
    const hasMovedOn =
      (pressed.screen?.editor === 'dialog' && !atDialog) ||
      (screen.isWorking &&
        takesBack?.prompts !== 'queued' &&
        screen.queued.length < (pressed.screen?.queued.length ?? 0))
    const isDue = hasMovedOn || Date.now() - pressed.at > AGAIN_MS
    if (pressed.count > 0 && !(isSeenAtWork && isDue && pressed.count < MOST_PRESSES)) return
    if (takesBack?.prompts === 'queued') hasTakenBackQueue ||= await takesBackQueue(fleet, task, screen)
    for (const [index, key] of interruptKeys.entries()) {
      if (index > 0) await setTimeout(BETWEEN_KEYS_MS)
      await herdr.sendKeys(agent.pane_id, [key])
    }
    pressed = { count: pressed.count + 1, at: Date.now(), screen }
  }

  /** The next prompt would be joined to what has come back. Its text is on the record, or in the transcript. */
  async function clearEditor(agent: Agent): Promise<void> {
    if (!takesBack) return
    const wasEmpty = pressed.screen?.editor === 'empty'
    const isOurs =
      takesBack.prompts === 'queued' ? hasTakenBackQueue : wasEmpty && (await isOursUnanswered(fleet, task))
    if (isOurs) await herdr.sendKeys(agent.pane_id, takesBack.clearKeys)
  }

  const stopped = await until(async () => {
    const agent = await agentNow(herdr, found)
    if (!agent) return { agent }
    const screen = await lookAt(herdr, agent)
    if (!isReady(agent) || screen.isWorking) {
      await press(agent, screen)
      lastSeenAtWork = Date.now()
    } else if (screen.stopCommand) {
      if (hasCommanded || screen.editor !== 'empty') return undefined
      hasCommanded = true
      await typeThenEnter(herdr, agent, screen.stopCommand)
    } else if (Date.now() - lastSeenAtWork > AT_REST_MS) {
      if (screen.editor === 'draft') await clearEditor(agent)
      return { agent }
    }
    return undefined
  }, STOP_MS)
  return stopped ? stopped.agent : fail('not-stopped', { name: nameOf(task) })
}
