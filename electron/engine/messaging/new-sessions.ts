import { randomUUID } from 'node:crypto'
import { isAbsolute } from 'node:path'
import { AppError, fail, messageOf, toProblem } from '#shared/errors.ts'
import type { Receipt } from '#shared/messaging.ts'
import { recordFork } from '../library/forks.ts'
import { SIDE_PREFIX } from '../log/model/lineage.ts'
import { expandTilde, statsOf } from '../places.ts'
import type { Host } from './host.ts'
import type { Messenger, SendOptions } from './messenger.ts'
import { checkText, shortened } from './policy.ts'
import { asideRefusal, boundaryNote, secureSideThread } from './side-threads.ts'
import type { Standing } from './session-logs.ts'

/** The two ways to make a session. Each returns the receipt of its first message. */

const SIDE_TITLE_CHARS = 48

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
): Promise<Receipt> {
  const cwd = expandTilde(folder.trim())
  if (!isAbsolute(cwd) || !statsOf(cwd)?.isDirectory()) fail('bad-folder', { name: folder })
  const host = await prepare(messenger, text)
  const { sessionId } = await host.protocol.create(`session-${randomUUID()}`, cwd)
  host.noteLoaded(sessionId)
  return messenger.send({ sessionId, text, mode: 'queue' }, { ...options, folder: cwd })
}

export async function askAside(
  messenger: Messenger,
  parentId: string,
  question: string,
  atSeq: number | undefined,
  options: SendOptions,
): Promise<Receipt> {
  const { parts } = messenger
  const host = await prepare(messenger, question)
  const parent = atSeq === undefined ? await parts.logs.standing(parentId) : undefined
  const refusal = asideRefusal(host, parent)
  if (refusal) throw new AppError(refusal)
  const { sessionId, missing } = await fork(host, parentId, atSeq, parent?.openTurn)
  host.noteLoaded(sessionId)
  try {
    recordFork(parts.places.data, sessionId, parentId)
    await host.protocol.rename(sessionId, shortened(SIDE_PREFIX + question, SIDE_TITLE_CHARS))
  } catch (error) {
    fail('side-unsafe', { detail: messageOf(error) })
  }
  await secureSideThread(parts, host, sessionId)
  const wrap = (text: string): string => `${boundaryNote(missing)}\n\n${text}`
  return messenger.send({ sessionId, text: question, mode: 'queue' }, { ...options, wrap })
}

/** From 0.1.7, DSH can copy a turn as far as it has come. An older one copies only the turns that have ended. */
async function fork(
  { protocol }: Host,
  parentId: string,
  atSeq: number | undefined,
  openTurn: Standing['openTurn'],
): Promise<{ sessionId: string; missing: string[] }> {
  try {
    if (protocol.extras && openTurn?.cutSeq !== undefined)
      return { ...(await protocol.fork(parentId, openTurn.cutSeq)), missing: [] }
  } catch (error) {
    if (toProblem(error).reason !== 'no-fork') throw error
  }
  return { ...(await protocol.fork(parentId, atSeq)), missing: openTurn?.prompts ?? [] }
}
