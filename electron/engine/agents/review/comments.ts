import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import { PROMPT_RECEIPTS, type PromptReceipt } from '#shared/agents.ts'
import { lineComment, objectId } from '#shared/calls/review.ts'
import { fail } from '#shared/errors.ts'
import { inReadingOrder, type LineComment, type ReviewComments } from '#shared/review.ts'
import { parseJson } from '../../json.ts'
import type { Fleet } from '../fleet.ts'
import { HERE } from '../machine.ts'

const STORED = z.object({
  formatVersion: z.literal(1),
  drafts: z.array(lineComment),
  sent: z
    .object({
      at: z.number(),
      snapshot: objectId.optional(),
      comments: z.array(lineComment),
      receipt: z.enum(PROMPT_RECEIPTS),
    })
    .optional(),
  isInDoubt: z.boolean().optional(),
})

/** The follow-up that a review is sent as. */
export function reviewText(note: string, comments: LineComment[]): string {
  const parts = inReadingOrder(comments).map(({ path, side, line, quote, text }) => {
    const place = `${path}:${line}${side === 'old' ? ' (a removed line, by its old number)' : ''}`
    return [place, ...(quote ? [`> ${quote}`] : []), text.trim()].join('\n')
  })
  const heading =
    'I have reviewed your changes. Act on each comment below, or say why not. Paths are from the top of the repository.'
  return [note.trim(), parts.length > 0 && heading, ...parts].filter(Boolean).join('\n\n')
}

/** The comments on each task, in a file among the task's own on this machine. */
export class Comments {
  readonly #fleet: Fleet
  readonly #sending = new Set<string>()
  #turn: Promise<unknown> = Promise.resolve()

  constructor(fleet: Fleet) {
    this.#fleet = fleet
  }

  /** One at a time and in the order of the calls, since a draft is stored at each keystroke. */
  #edit(id: string, change?: (stored: ReviewComments) => Partial<ReviewComments>): Promise<ReviewComments> {
    const work = async (): Promise<ReviewComments> => {
      const path = join(this.#fleet.localFolder(await this.#fleet.task(id)), 'review.json')
      const stats = await HERE.stat(path)
      const { formatVersion, ...stored } = stats
        ? (STORED.safeParse(parseJson(String(await HERE.read(path, 0, stats.size)))).data ??
          fail('state-unusable', { name: path, detail: 'it is damaged, or was written by a newer version' }))
        : { formatVersion: 1, drafts: [] }
      const next = { ...stored, ...change?.(stored) }
      if (change) await HERE.write(path, JSON.stringify({ formatVersion, ...next }))
      return next
    }
    const done = this.#turn.then(work, work)
    this.#turn = done
    return done
  }

  async of(id: string): Promise<ReviewComments> {
    const stored = await this.#edit(id)
    return { ...stored, isInDoubt: stored.isInDoubt && stored.drafts.length > 0 && !this.#sending.has(id) }
  }

  async save(id: string, comment: LineComment): Promise<void> {
    await this.#edit(id, ({ drafts, isInDoubt }) => {
      const at = drafts.findIndex((draft) => draft.id === comment.id)
      const next = (at < 0 ? [...drafts, comment] : drafts.with(at, comment)).filter(({ text }) => text.trim() !== '')
      return { drafts: next, isInDoubt: isInDoubt && next.length > 0 }
    })
  }

  /** The drafts stay until `deliver` has taken them. So does one that is changed meanwhile. */
  async send(
    id: string,
    { note, snapshot }: { note: string; snapshot?: string },
    deliver: (text: string) => Promise<PromptReceipt>,
  ): Promise<void> {
    if (this.#sending.has(id)) return
    this.#sending.add(id)
    try {
      const { drafts: comments, isInDoubt } = await this.#edit(id)
      await this.#edit(id, () => ({ isInDoubt: true }))
      const receipt = await deliver(reviewText(note, comments)).catch(async (error: unknown) => {
        await this.#edit(id, () => ({ isInDoubt }))
        throw error
      })
      await this.#edit(id, ({ drafts }) => ({
        drafts: drafts.filter((draft) => !comments.some((sent) => isDeepStrictEqual(sent, draft))),
        sent: { at: Date.now(), snapshot, comments, receipt },
        isInDoubt: undefined,
      }))
    } finally {
      this.#sending.delete(id)
    }
  }
}
