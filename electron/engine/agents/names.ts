import { fail } from '#shared/errors.ts'
import { head, withoutControls } from '#shared/text.ts'
import { hexDigits, type Task } from './task.ts'

/** What a new task is called: in herdr, by the user, and after its objective. */

const NAME_CHARS = 32
const LABEL_CHARS = 64
const TITLE_CHARS = 80

function nameFrom(text: string, maxChars: number): string {
  return text
    .toLowerCase()
    .replace(/[^a-z0-9_-]+/g, '-')
    .replace(/^[^a-z]+|-+$/g, '')
    .slice(0, maxChars)
}

/** The first sentence of its first line, without the marks of a heading or a list. */
export function titleOf(objective: string): string {
  const line = objective.split('\n').find((one) => /[\p{L}\p{N}]/u.test(one)) ?? objective
  const words = withoutControls(head(line, 1000))
    .replace(/^\s*(?:[#>*-]+\s+)*/, '')
    .replace(/\s+/g, ' ')
    .trim()
  const sentence = words.replace(/(?<=.)(?:(?<!\.\w)\.(?: (?=\p{Lu}).*|$)|。.*)/u, '')
  return sentence.length <= TITLE_CHARS ? sentence : `${head(sentence, TITLE_CHARS).replace(/ \S{0,20}$/, '')}…`
}

/**
 * herdr's names are ASCII. One that cannot be spelled so becomes the task's label, and the agent gets one made from
 * `standIn`. `letter` tells attempts apart.
 */
export function namesFrom(typed: string, standIn: string, letter?: string): Pick<Task, 'name' | 'label'> {
  const generated = `${nameFrom(standIn, NAME_CHARS - 5)}-${hexDigits()}`
  if (typed === '') return { name: generated }
  const suffix = letter === undefined ? '' : `-${letter.toLowerCase()}`
  const name = /^[ -~]*$/.test(typed) ? nameFrom(typed, NAME_CHARS - suffix.length) : ''
  if (name !== '') return { name: name + suffix }
  if (typed.length > LABEL_CHARS || /\p{Cc}/u.test(typed)) fail('bad-name', { max: LABEL_CHARS })
  return { name: generated, label: typed + suffix }
}
