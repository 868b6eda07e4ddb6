import { randomUUID } from 'node:crypto'
import { isAbsolute } from 'node:path'
import { commandIn, type Opening } from '#shared/composing.ts'
import { AppError, fail, messageOf, toProblem } from '#shared/errors.ts'
import { recordFork } from '../library/forks.ts'
import { SIDE_PREFIX } from '../log/model/lineage.ts'
import { expandTilde, statsOf } from '../places.ts'
import type { Plan } from './beginning-store.ts'
import type { Commands } from './commands.ts'
import type { Host } from './host.ts'
import type { Messenger, SendOptions } from './messenger.ts'
import { refusalFor, shortened } from './policy.ts'
import { asideRefusal, boundaryNote, isSideThread } from './side-threads.ts'

const TITLE_CHARS = 48

/** A session that was made, and its first message unless that was a command. */
export interface Begun {
  sessionId: string
  messageId?: string
}

/** The three ways to make a session. Each notes what the session is owed, which `setUp` gives it before any message. */
export class NewSessions {
  readonly #messenger: Messenger
  readonly #commands: Commands

  constructor(messenger: Messenger, commands: Commands) {
    this.#messenger = messenger
    this.#commands = commands
  }

  async start(folder: string, opening: Opening, options: SendOptions, more: Plan = {}): Promise<Begun> {
    const cwd = expandTilde(folder.trim())
    if (!isAbsolute(cwd) || !statsOf(cwd)?.isDirectory()) fail('bad-folder', { name: folder })
    const host = await this.#prepare(opening, options)
    const sessionId = `session-${randomUUID()}`
    this.#messenger.parts.store.beginnings.add({ ...opening.setup, ...more }, sessionId)
    await host.protocol.create(sessionId, cwd, more.agentPreset)
    host.noteLoaded(sessionId)
    return this.#open(sessionId, opening, { ...options, folder: cwd })
  }

  /** Asks a read-only copy of a session, as it is now or as it was at the end of a turn. */
  async askAside(parentId: string, question: string, turn: number | undefined, options: SendOptions): Promise<Begun> {
    const opening = { text: question, setup: {}, asText: true }
    const host = await this.#prepare(opening, options)
    const { logs } = this.#messenger.parts
    const parent = turn === undefined ? await logs.standing(parentId) : undefined
    const refusal = asideRefusal(host, parent)
    if (refusal) throw new AppError(refusal)
    const fork = (atSeq: number | undefined): Promise<string> =>
      this.#fork(host, { parentId, isSideThread: true }, atSeq, SIDE_PREFIX + question)
    if (turn !== undefined) await this.#convert(host, parentId)
    const endSeq = turn === undefined ? undefined : ((await logs.endOfTurn(parentId, turn)) ?? fail('no-fork'))
    const { cutSeq, prompts = [] } = parent?.openTurn ?? {}
    // From 0.1.7, DSH can copy a turn as far as it has come. An older one copies only the turns that have ended.
    const whole =
      host.protocol.extras && cutSeq !== undefined && !(await isOfOlderFormat(host, parentId))
        ? await fork(cutSeq).catch((error: unknown) => {
            if (toProblem(error).reason !== 'no-fork') throw error
          })
        : undefined
    const sessionId = whole ?? (await fork(endSeq))
    const wrap = (text: string): string => `${boundaryNote(whole ? [] : prompts)}\n\n${text}`
    return this.#open(sessionId, opening, { ...options, wrap })
  }

  /** Goes on from just before a prompt, with other words in its place. */
  async branch(parentId: string, index: number, opening: Opening, options: SendOptions): Promise<Begun> {
    const { parts } = this.#messenger
    const host = await this.#prepare(opening, options)
    await this.#convert(host, parentId)
    const [prompt, parent] = [await parts.logs.editablePrompt(parentId, index), await parts.logs.standing(parentId)]
    if (!prompt || isSideThread(parts, parentId, parent)) fail('no-branch')
    // A fork has the permissions and the model that its parent had at the cut.
    const { model, permission, agentPreset } = await host.extras.state(parentId)
    const wanted = opening.setup.permission ?? permission
    // DSH calls a mix that no preset has `custom`, which cannot be asked for.
    const isPreset = (await host.extras.choices()).permissions.some((name) => name === wanted)
    const setup = { model: opening.setup.model ?? model, permission: isPreset ? wanted : 'read-only' }
    if (prompt.isFirst)
      return this.start(parent?.folder ?? '', { ...opening, setup }, options, {
        agentPreset,
        isPlanning: prompt.wasPlanning,
      })
    return this.#open(await this.#fork(host, { ...setup, parentId }, prompt.cutSeq, opening.text), opening, options)
  }

  /** Refuses what it can before there is a session to leave behind. */
  async #prepare({ text, asText }: Opening, options: SendOptions): Promise<Host> {
    const { connection } = this.#messenger.parts
    this.#messenger.check({ sessionId: '', text }, options)
    const host = await connection.require()
    if (connection.link.problem) throw new AppError(connection.link.problem)
    if (!asText && commandIn(text) && !host.protocol.extras) fail('old-dsh')
    return host
  }

  /** Has DSH load a session of an older format, which writes its log anew beside the old one. */
  async #convert(host: Host, sessionId: string): Promise<void> {
    if (!(await isOfOlderFormat(host, sessionId))) return
    const refusal = refusalFor(sessionId, {}, host.presence(sessionId), this.#messenger.parts.settings())
    if (refusal) throw new AppError(refusal)
    await host.extras.commands(sessionId)
  }

  async #fork(
    host: Host,
    plan: Plan & { parentId: string },
    atSeq: number | undefined,
    title: string,
  ): Promise<string> {
    const { store, places } = this.#messenger.parts
    const id = store.beginnings.add(plan)
    const { sessionId } = await host.protocol.fork(plan.parentId, atSeq).catch((error: unknown) => {
      if (toProblem(error).reason !== 'dsh-no-reply') store.beginnings.forget(id)
      throw error
    })
    store.beginnings.name(id, sessionId)
    host.noteLoaded(sessionId)
    try {
      recordFork(places.data, sessionId, plan.parentId)
      // It would have its parent's title.
      if (title.trim() !== '') await host.protocol.rename(sessionId, shortened(title, TITLE_CHARS))
    } catch (error) {
      fail(plan.isSideThread ? 'side-unsafe' : 'not-set-up', { detail: messageOf(error) })
    }
    return sessionId
  }

  async #open(sessionId: string, { text, asText }: Opening, options: SendOptions): Promise<Begun> {
    if (asText || !commandIn(text)) {
      const { id } = await this.#messenger.send({ sessionId, text, mode: 'queue', asText }, options)
      return { sessionId, messageId: id }
    }
    await this.#commands.run(sessionId, text, options)
    return { sessionId }
  }
}

/** DSH cuts such a log by the numbers that its events get when it is converted, which are not those in the file. */
async function isOfOlderFormat(host: Host, sessionId: string): Promise<boolean> {
  const isOlder = async (): Promise<boolean> => (await host.row(sessionId))?.formatStatus === 'migration-required'
  // The row may be from before a conversion.
  return (await isOlder()) && host.refresh().then(isOlder)
}
