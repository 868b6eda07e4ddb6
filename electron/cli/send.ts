import { setTimeout } from 'node:timers/promises'
import { fail } from '#shared/errors.ts'
import { isAtWork, isSettled, type Receipt, type SendMode } from '#shared/messaging.ts'
import { Commands } from '../engine/messaging/commands.ts'
import { Messenger } from '../engine/messaging/messenger.ts'
import { assemble } from '../engine/messaging/parts.ts'
import { SessionLogs } from '../engine/messaging/session-logs.ts'
import { placesFrom, rootsOf } from '../engine/places.ts'
import { readSettings } from '../engine/settings/settings-file.ts'
import { printJson, printLines, type OutputOptions } from './output.ts'
import { idNamed } from './session-names.ts'

const LOOK_MS = 100
/** DSH says that it has stopped a moment before its log does. */
const IDLE_MS = 3000

export async function withMessenger(work: (messenger: Messenger) => Promise<void>): Promise<void> {
  const places = placesFrom(process.env)
  const { values } = readSettings(places.data)
  const parts = assemble(places, () => values, new SessionLogs(() => rootsOf(places, values.folders)).facts)
  try {
    await work(new Messenger(parts))
  } finally {
    parts.connection.close()
    parts.store.close()
  }
}

/** Follows a message until the log has it, or with `toTheEnd`, until its turn has ended or no longer can. */
async function follow(messenger: Messenger, sent: Receipt, toTheEnd: boolean, signal: AbortSignal): Promise<Receipt> {
  const { store, connection } = messenger.parts
  let busyAt = performance.now()
  for (;;) {
    await messenger.settle([sent])
    const receipt = store.get(sent.id) ?? { ...sent, state: 'removed' }
    const presence = connection.host?.presence(sent.sessionId)
    if (isAtWork(presence)) busyAt = performance.now()
    const isStuck = performance.now() - busyAt > IDLE_MS
    const isEnough = toTheEnd || receipt.state === 'unconfirmed' ? isSettled(receipt) || isStuck : true
    // After Ctrl+C the message is still on its way, so its receipt is what the user needs.
    if (signal.aborted || (receipt.state !== 'sent' && isEnough))
      return isStuck ? messenger.asItStands(receipt) : receipt
    await setTimeout(LOOK_MS)
  }
}

async function runCommand(
  messenger: Messenger,
  sessionId: string,
  line: string,
  { json }: OutputOptions,
): Promise<void> {
  const { isConfirmed, text } = await new Commands(messenger).run(sessionId, line)
  const state = isConfirmed ? 'ran' : 'unconfirmed'
  if (!isConfirmed) process.exitCode = 2
  if (json) printJson({ state, reply: text })
  else printLines([state, ...(text === undefined ? [] : ['', ...text.split('\n')])])
}

export function send(
  session: string,
  text: string,
  options: OutputOptions & { mode?: SendMode; wait?: boolean; as?: 'command' | 'text' },
  signal: AbortSignal,
): Promise<void> {
  return withMessenger(async (messenger) => {
    const { logs, settings, find } = messenger.parts
    // A whole id needs no index.
    const sessionId = find(session) ? session : await idNamed(session, options, signal)
    if (options.as === 'command') {
      if (options.wait || options.mode) fail('usage', { detail: '--wait and --mode are for a message, not a command.' })
      return runCommand(messenger, sessionId, text, options)
    }
    const mode = options.mode ?? settings().defaultSendMode
    const sent = await messenger.send({ sessionId, text, mode, asText: options.as === 'text' })
    const { id, state, turn, ending, error } = await follow(messenger, sent, options.wait ?? false, signal)
    const reply = state === 'answered' ? await logs.reply(sessionId, id) : undefined
    const isDone = options.wait
      ? state === 'answered'
      : state === 'accepted' || state === 'read' || state === 'answered'
    // Not 1, which means that nothing was sent: a script must not take this for a reason to send again.
    if (!isDone) process.exitCode = signal.aborted ? 130 : 2
    if (options.json) return printJson({ id, state, turn, ending, error, reply })
    const facts = [state, turn !== undefined && `turn ${turn}`, ending !== 'completed' && ending, error].filter(Boolean)
    printLines([`${id}: ${facts.join(', ')}`, ...(reply === undefined ? [] : ['', ...reply.split('\n')])])
  })
}
