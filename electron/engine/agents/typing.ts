import { setTimeout } from 'node:timers/promises'
import type { Obstacle, PromptReceipt } from '#shared/agents.ts'
import { fail, toProblem, type Reason } from '#shared/errors.ts'
import { until } from '../until.ts'
import type { Herdr } from './herdr/herdr.ts'
import type { Agent } from './herdr/records.ts'
import { isHerdrError } from './herdr/transports.ts'
import type { Screen } from './kinds/kind.ts'
import { kindOf } from './kinds/kinds.ts'

/** Typing a prompt into an agent, ours or not. herdr pastes after whatever is there, and its Enter answers any dialog. */

const POLL_MS = 100
const ARRIVAL_MS = 6000
/** An agent takes an Enter that comes with the text for part of the paste. */
const ENTER_DELAY_MS = 300

const UNREAD: Screen = { editor: 'unrecognised', isWorking: false, queued: [] }
const REFUSALS: Record<Obstacle, Reason> = {
  dialog: 'agent-blocked',
  draft: 'editor-not-empty',
  unrecognised: 'editor-unrecognised',
}

export interface Consent {
  /** The user has looked at the pane. That stands for a screen that we cannot read, never against one that we can. */
  goAhead?: boolean
}

export async function lookAt(herdr: Herdr, agent: Agent): Promise<Screen> {
  const screen = (await herdr.look(agent)) ?? UNREAD
  return agent.agent_status === 'blocked' ? { ...screen, editor: 'dialog' } : screen
}

/** The same agent as herdr has it now, unless it has left. */
export async function agentNow(herdr: Herdr, { terminal_id: terminalId }: Agent): Promise<Agent | undefined> {
  return (await herdr.snapshot()).agents.find((agent) => agent.terminal_id === terminalId)
}

/** Throws what is in the way of a prompt, if anything. */
export async function checkEditor(herdr: Herdr, agent: Agent, { goAhead }: Consent = {}): Promise<Screen> {
  const name = agent.name ?? agent.pane_id
  if (agent.launch_pending && agent.agent_status !== 'blocked') fail('agent-busy', { name })
  const screen = await lookAt(herdr, agent)
  const { editor } = screen
  return editor === 'empty' || (editor === 'unrecognised' && goAhead) ? screen : fail(REFUSALS[editor], { name })
}

export function obstacleOf(error: unknown): Obstacle | undefined {
  const { reason } = toProblem(error)
  return (Object.keys(REFUSALS) as Obstacle[]).find((obstacle) => REFUSALS[obstacle] === reason)
}

/** After any other error, herdr has typed nothing. */
function mayHaveTyped(error: unknown): boolean {
  return (
    ['herdr-timeout', 'herdr-garbled', 'pane-gone'].includes(toProblem(error).reason) ||
    isHerdrError(error, 'agent_prompt_failed', 'server_unavailable', 'internal_error')
  )
}

/** For an agent that may raise a dialog at any moment: Enter waits for one more look. */
export async function typeThenEnter(herdr: Herdr, agent: Agent, text: string): Promise<void> {
  await herdr.typePasted(agent.pane_id, text)
  await setTimeout(ENTER_DELAY_MS)
  const changed = async (): Promise<Screen | undefined> => {
    const screen = await lookAt(herdr, agent).catch(() => UNREAD)
    return screen.editor === 'empty' ? undefined : screen
  }
  const screen = await until(changed, ARRIVAL_MS, ENTER_DELAY_MS)
  if (screen?.editor === 'draft' || screen?.enterSends) await herdr.sendKeys(agent.pane_id, ['enter']).catch(() => {})
}

interface Typing extends Consent {
  /** Undefined where there is no transcript to ask. */
  isInTranscript: (agent: Agent) => Promise<boolean | undefined>
}

/** Types a prompt once, and says what became of it. If this throws, nothing was typed. */
export async function typePrompt(herdr: Herdr, agent: Agent, text: string, typing: Typing): Promise<PromptReceipt> {
  const before = await checkEditor(herdr, agent, typing)
  const wasAtWork = agent.agent_status === 'working' || before.isWorking
  const mayAsk = wasAtWork || kindOf(agent.agent ?? '').raisesNotices
  try {
    await (mayAsk && before.editor === 'empty' ? typeThenEnter(herdr, agent, text) : herdr.prompt(agent.pane_id, text))
  } catch (error) {
    if (!mayHaveTyped(error)) throw error
    if (before.editor !== 'empty' && wasAtWork) return 'unconfirmed'
  }

  async function receipt(): Promise<PromptReceipt | undefined> {
    const now = await agentNow(herdr, agent)
    const isHeld = await typing.isInTranscript(now ?? agent)
    if (isHeld) return 'delivered'
    if (!now) return undefined
    const hasReacted = wasAtWork || now.state_change_seq !== agent.state_change_seq
    const screen = await lookAt(herdr, now)
    if (isHeld === undefined) return hasReacted && screen.editor !== 'draft' ? 'typed' : undefined
    return wasAtWork && screen.queued.length > before.queued.length ? 'queued' : undefined
  }
  return (await until(() => receipt().catch(() => undefined), ARRIVAL_MS, POLL_MS)) ?? 'unconfirmed'
}
