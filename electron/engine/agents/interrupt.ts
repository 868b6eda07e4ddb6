import { setTimeout } from 'node:timers/promises'
import { fail } from '#shared/errors.ts'
import { FOLLOW_UP_TAG } from './envelope.ts'
import type { Fleet } from './fleet.ts'
import { isReady, type Agent } from './herdr/records.ts'
import type { Screen } from './kinds/kind.ts'
import { kindOf } from './kinds/kinds.ts'
import type { Task } from './task.ts'
import { agentNow, lookAt } from './typing.ts'

/** Bringing an agent to a stop. One key is not enough: at a dialog or a picker it only dismisses that. */

const POLL_MS = 50
const STOP_MS = 10_000
/** Two in quick succession mean something else to an agent that has just stopped. */
const AGAIN_MS = 1500
const MOST_PRESSES = 8

/**
 * Whether the keys are about to put follow-ups of ours, and nothing else, back into the editor. It says so to one caller
 * only, since the keys that clear an editor may end the agent if they come twice.
 */
async function takesBack(fleet: Fleet, task: Task, { editor, queued }: Screen): Promise<boolean> {
  if (editor !== 'empty' || queued.length === 0 || !queued.every((line) => line.startsWith(FOLLOW_UP_TAG))) return false
  let isOurs = false
  await fleet.state.patch(task, ({ awaited }) => {
    isOurs = (awaited ?? []).filter(({ receipt }) => receipt === 'queued').length >= queued.length
    return isOurs ? { awaited: awaited!.map((one) => ({ ...one, receipt: 'unconfirmed' })) } : {}
  })
  return isOurs
}

/** Resolves once the agent is seen to have stopped, with undefined if it has left its pane. */
export async function bringToStop(fleet: Fleet, task: Task, found: Agent): Promise<Agent | undefined> {
  const herdr = fleet.herdr(task.machine)
  const { interruptKeys, clearKeys } = kindOf(task.kind)
  let pressed = { count: 0, at: 0, atDialog: false }
  let mustClear = false
  for (const until = Date.now() + STOP_MS; Date.now() < until; await setTimeout(POLL_MS)) {
    const agent = await agentNow(herdr, found)
    if (!agent) return undefined
    const screen = await lookAt(herdr, agent)
    if (isReady(agent) && !screen.isWorking) {
      // Their text is on the record, and is filed as not sent.
      if (mustClear && clearKeys && screen.editor === 'draft') await herdr.sendKeys(agent.pane_id, clearKeys)
      return agent
    }
    const atDialog = screen.editor === 'dialog'
    const isSeenAtWork = atDialog || screen.isWorking || agent.agent_status === 'working'
    // With its dialog dismissed it is on its way to the next step, so there is no time to lose.
    const isDue = (pressed.atDialog && !atDialog) || Date.now() - pressed.at > AGAIN_MS
    if (pressed.count > 0 && !(isSeenAtWork && isDue && pressed.count < MOST_PRESSES)) continue
    mustClear ||= await takesBack(fleet, task, screen)
    await herdr.sendKeys(agent.pane_id, interruptKeys)
    pressed = { count: pressed.count + 1, at: Date.now(), atDialog }
  }
  return fail('not-stopped', { name: task.label ?? task.name })
}
