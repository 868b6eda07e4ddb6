import { randomUUID } from 'node:crypto'
import { isAbsolute } from 'node:path'
import { AppError, fail, messageOf } from '#shared/errors.ts'
import { head } from '#shared/text.ts'
import { SIDE_PREFIX } from '../log/model/lineage.ts'
import { expandTilde, statsOf } from '../places.ts'
import type { Host } from './host.ts'
import type { Messenger, SendOptions } from './messenger.ts'
import { checkText, shortened } from './policy.ts'

/** The two ways to make a session. Each returns its id once the first message is on its way. */

const SIDE_TITLE_CHARS = 48
const QUOTED_CHARS = 4000

async function prepare({ parts: { connection, settings } }: Messenger, text: string): Promise<Host> {
  checkText({ sessionId: '', text }, settings())
  const host = await connection.require()
  if (connection.link.problem) throw new AppError(connection.link.problem)
  return host
}

export async function startSession(
  messenger: Messenger,
  folder: string,
  text: string,
  options: SendOptions,
): Promise<string> {
  const cwd = expandTilde(folder.trim())
  if (!isAbsolute(cwd) || !statsOf(cwd)?.isDirectory()) fail('bad-folder', { name: folder })
  const host = await prepare(messenger, text)
  const sessionId = `session-${randomUUID()}`
  await host.protocol.create(sessionId, cwd)
  host.noteLoaded(sessionId)
  await messenger.send({ sessionId, text, mode: 'queue' }, options)
  return sessionId
}

/** A fork shares its parent's folder and thinks that it is its parent, so it is asked only once both are dealt with. */
export async function askAside(
  messenger: Messenger,
  parentId: string,
  question: string,
  atSeq: number | undefined,
  options: SendOptions,
): Promise<string> {
  const host = await prepare(messenger, question)
  const { protocol } = host
  const unfinished = atSeq === undefined ? await messenger.parts.logs.openPrompts(parentId) : []
  const { sessionId } = await protocol.fork(parentId, atSeq)
  host.noteLoaded(sessionId)
  try {
    await protocol.clearInherited(sessionId)
    await protocol.rename(sessionId, shortened(SIDE_PREFIX + question, SIDE_TITLE_CHARS))
    const { result } = await protocol.execute(sessionId, '/permission read-only')
    if (result.kind !== 'success') fail('rejected', { detail: result.text ?? result.kind })
  } catch (error) {
    fail('side-unfinished', { detail: messageOf(error) })
  }
  const wrap = (text: string): string => `${boundaryNote(unfinished)}\n\n${text}`
  await messenger.send({ sessionId, text: question, mode: 'queue' }, { ...options, wrap })
  return sessionId
}

/** A fork lacks its parent's open turn, so what that turn was asked is quoted. */
function boundaryNote(unfinished: string[]): string {
  const note =
    'Side conversation boundary. Everything above is background from another session, which goes on without you. ' +
    'Do not continue its work, and change nothing. Only answer the question below.'
  if (unfinished.length === 0) return note
  const asked = unfinished.join('\n')
  const quoted = asked.length > QUOTED_CHARS ? `${head(asked, QUOTED_CHARS)}…[cut]` : asked
  return `${note}\nThat session is in the middle of this request:\n${quoted.replace(/^/gm, '> ')}`
}
