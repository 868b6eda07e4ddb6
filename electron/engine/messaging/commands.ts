import { commandIn, type Command, type CommandOutcome } from '#shared/composing.ts'
import { draftOwner, DRAFTS } from '#shared/drafts.ts'
import { fail, toProblem } from '#shared/errors.ts'
import { head } from '#shared/text.ts'
import { checkImages } from './image-store.ts'
import type { Messenger, SendOptions } from './messenger.ts'
import { checkText, isAsleep } from './policy.ts'
import { isSideThread } from './side-threads.ts'
import { until } from '../until.ts'

/** DSH only reports these as done, and leaves the work to its own page. */
const FOR_ITS_PAGE = new Set(['export'])
const LOGGED_MS = 3000
const REASON_CHARS = 500

/** DSH's slash commands. A line that is sent as a prompt runs nothing, and goes to the model. */
export class Commands {
  readonly #messenger: Messenger
  /** The drafts that hold a line which DSH is running. */
  readonly #running = new Set<string>()

  constructor(messenger: Messenger) {
    this.#messenger = messenger
  }

  async list(sessionId: string | undefined): Promise<Command[]> {
    const { connection } = this.#messenger.parts
    const host = await (sessionId === undefined ? connection.require() : this.#messenger.admit(sessionId))
    const asked =
      sessionId ??
      host.rows().find((row) => row.origin !== 'subagent' && !isAsleep(host.presence(row.sessionId)))?.sessionId
    return asked === undefined ? [] : (await host.extras.commands(asked)).filter(({ name }) => !FOR_ITS_PAGE.has(name))
  }

  isRunning(draft: string): boolean {
    return this.#running.has(draft)
  }

  /** The line waits in a draft of its own until it is known to have run, so that it is neither lost nor run twice. */
  async run(sessionId: string, line: string, { draft }: SendOptions = {}): Promise<CommandOutcome> {
    const { store, logs, onReceipts } = this.#messenger.parts
    const { name, rest } = commandIn(line) ?? fail('unknown-command', { name: head(line, 40) })
    checkText({ sessionId, text: line })
    const attached = draft ? store.images.of({ draft: draft.name }) : []
    const host = await this.#messenger.admit(sessionId)
    const known = await host.extras.commands(sessionId)
    const { takesImages } =
      known.find((command) => command.name === name) ?? fail('unknown-command', { name: `/${name}` })
    // DSH would refuse the command for them, and they are meant for the next message.
    const images = takesImages ? attached : []
    checkImages(images)
    const typed = draft && { name: draft.name, text: line, images }
    if (FOR_ITS_PAGE.has(name)) fail('page-command', { name: `/${name}` })
    const widens = name === 'permission' && rest !== '' && rest !== 'read-only'
    if (widens && isSideThread({ store }, sessionId, await logs.standing(sessionId))) fail('stays-read-only')
    await this.#messenger.admitToSend(sessionId)

    const sentAt = Date.now()
    const held = DRAFTS.command(sessionId, sentAt)
    if (typed) store.moveToDraft(typed, held)
    this.#running.add(held)
    draft?.onTaken()
    try {
      const reply = await host.protocol.execute(sessionId, line.trim(), store.images.read(images))
      const { kind, text } = reply.result
      if (kind !== 'success') fail('command-failed', { detail: head(text ?? kind, REASON_CHARS) })
      // What the user has now done to it stands, whatever was chosen for it before.
      store.beginnings.forget(sessionId)
      const isConfirmed = await until(() => logs.hasRun(sessionId, name, sentAt), LOGGED_MS)
      if (isConfirmed) store.withdrawDraft(held)
      return { isConfirmed, text }
    } catch (error) {
      const { reason } = toProblem(error)
      if (reason === 'dsh-no-reply' || reason === 'dsh-unknown-reply') return { isConfirmed: false }
      store.withdrawDraft(held, typed)
      throw error
    } finally {
      this.#running.delete(held)
      onReceipts?.()
    }
  }

  /** Lets go of the lines that a log has since shown to have run. */
  async forgetRun(): Promise<void> {
    const { store, logs, onReceipts } = this.#messenger.parts
    for (const { name, text } of store.drafts()) {
      const { sessionId, sentAt } = draftOwner(name)
      if (sessionId === undefined || sentAt === undefined || this.isRunning(name)) continue
      if (!(await logs.hasRun(sessionId, commandIn(text)?.name ?? '', sentAt))) continue
      store.withdrawDraft(name)
      onReceipts?.()
    }
  }
}
