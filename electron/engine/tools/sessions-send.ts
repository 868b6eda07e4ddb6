import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import { SANDBOXES } from '#shared/composing.ts'
import { AppError, fail, inOneLine, toProblem } from '#shared/errors.ts'
import { SEND_MODES, type Outgoing } from '#shared/messaging.ts'
import { checkText, framed, refusalFor, tidied } from '../messaging/policy.ts'
import { isSideThread } from '../messaging/side-threads.ts'
import { refusalOf } from '../messaging/wire.ts'
import type { Log } from '../log/log.ts'
import { maskExcerpt } from '../secrets/mask.ts'
import type { ListedSession } from './contract.ts'
import { tool, type Call, type ToolContext } from './tool.ts'

/** DSH logs every sender as the user, but keeps the id that a message came with. Ours says that no person wrote it. */
const AUTOMATIC = 'agent-'
/** How many messages one session may send another until a person writes in either. Any loop repeats some pair. */
const UNATTENDED_MESSAGES = 10

/** Finds a session that may be prompted. */
export async function messageable({ dsh, fleet, store, logs }: ToolContext, sessionId: string): Promise<ListedSession> {
  const session = (await dsh.sessions(false)).find(({ id }) => id === sessionId)
  const refusal = refusalFor(sessionId, session, session?.live ? 'live' : 'cold', fleet.settings)
  if (refusal) throw new AppError(refusal)
  const standing = await logs.facts.standing(sessionId)
  if (!isSideThread({ store }, sessionId, standing)) return session!
  // The log trails a change of permission by a moment, so a loaded thread is asked too.
  const isWidened = session!.live && (await dsh.sandboxOf(sessionId)) !== 'read-only'
  if (isWidened || !standing?.isReadOnly) fail('not-read-only')
  return session!
}

/** Stores a message, where the app keeps its receipt, and then hands it to DSH. */
export async function deliver({ dsh, store }: ToolContext, message: Outgoing, delivered: string): Promise<void> {
  const { sessionId, mode } = message
  const id = AUTOMATIC + randomUUID()
  store.add({ ...message, id, sentAt: Date.now(), state: 'sent' }, delivered)
  try {
    const refusal = await dsh.prompt(id, sessionId, mode, delivered)
    if (refusal) fail(refusalOf(refusal.code), { name: sessionId, detail: refusal.message })
  } catch (error) {
    store.withdraw(id)
    throw error
  }
}

function lastHumanPromptAt(log: Log): number {
  const isHuman = (position: number): boolean =>
    log.bodies(position).some((body) => body.kind === 'prompt' && !body.requestId?.startsWith(AUTOMATIC))
  return log.session.rows.findLast(({ kind, position }) => kind === 'prompt' && isHuman(position))?.time ?? 0
}

async function checkNoLoop({ caller, logs, store }: Call, targetId: string): Promise<void> {
  const times = await Promise.all([caller.sessionId, targetId].map((id) => logs.ask(id, lastHumanPromptAt)))
  const since = Math.max(...times.map((time) => time ?? 0))
  if (store.countSent(caller.sessionId, targetId, since) >= UNATTENDED_MESSAGES)
    fail('reply-loop', { max: UNATTENDED_MESSAGES })
}

/** A mode that is not known, or a log that cannot be read, counts against the caller. */
async function checkNoWider(
  { caller: { sandbox: own = 'unknown' }, dsh, logs }: Call,
  { id, live }: ListedSession,
): Promise<void> {
  const usual = await dsh.sandboxOf(id)
  const theirs = live ? usual : ((await logs.ask(id, ({ session }) => session.settings.sandbox ?? usual)) ?? 'unknown')
  const isWithin = SANDBOXES.slice(0, SANDBOXES.indexOf(own) + 1).includes(theirs)
  if (!isWithin && own !== SANDBOXES.at(-1)) fail('more-privileged', { name: theirs, detail: own })
}

export const SESSIONS_SEND = tool(
  'sessions_send',
  'Start a turn in another session. Returns no reply. Answer a message at its from-session, but never just to acknowledge.',
  {
    session_id: z.string(),
    message: z.string(),
    mode: z.enum(SEND_MODES).optional().describe('steer joins the running turn.'),
  },
  async ({ session_id: given, message: body, mode: chosen }, call) => {
    const { caller, logs, fleet, signal } = call
    const { defaultSendMode, frameMessages } = fleet.settings
    const [sessionId, mode, text] = [given.trim(), chosen ?? defaultSendMode, tidied(body)]
    const message = { sessionId, text, mode, fromId: caller.sessionId }
    try {
      if (sessionId === '') fail('bad-arguments', { detail: 'session_id is blank' })
      checkText(message, { max: fleet.settings.maxSendChars })
      const target = await messageable(call, sessionId)
      await checkNoWider(call, target)
      await checkNoLoop(call, sessionId)
      const { title } = await logs.facts.context(caller.sessionId)
      signal.throwIfAborted()
      await deliver(call, message, frameMessages ? framed(message, title && maskExcerpt(title, [])) : text)
      return `accepted for ${sessionId} | mode=${mode} | chars=${Array.from(text).length}${target.live ? '' : ' (woke a cold session)'}`
    } catch (error) {
      const refusal = toProblem(error)
      return `NOT delivered to ${sessionId} (${refusal.code}): ${inOneLine(refusal)}`
    }
  },
)
