import type { Concern, Proof } from './concerns.ts'
import { costText, isPriced } from './cost.ts'
import type { Catalogue } from './locales/catalogue.ts'
import { fill } from './text.ts'

/** A concern in words, for the window, the command line and the tools alike. */

export type ConcernWords = Catalogue['concerns']

function filled(template: string, values: Record<string, string | number>): string {
  // English and Chinese write numbers alike.
  return fill(
    template,
    Object.fromEntries(Object.entries(values).map(([name, value]) => [name, value.toLocaleString('en')])),
  )
}

export function headlineOf(concern: Concern, words: ConcernWords): string {
  switch (concern.kind) {
    case 'unsupported-claim':
      return words.claim[concern.checked][concern.why]
    case 'hidden-failure':
      return words.hidden[concern.checked]
    case 'test-edited':
      return words.edited[concern.how]
    case 'stuck':
      return filled(words.stuck, { times: concern.times, edits: concern.edits })
    case 'loop': {
      const calls = concern.proofs.length
      return filled(calls > 1 ? words.cycle : words.loop, { calls, times: concern.times })
    }
    case 'cache-break':
      return words.cache[concern.cause.changed]
  }
}

/** What there is to say besides the headline and the rows. */
export function remarkOf(concern: Concern, words: ConcernWords): string | undefined {
  if (concern.kind === 'unsupported-claim') return filled(words.said, { quote: concern.quote })
  if (concern.kind === 'hidden-failure' && concern.times > 1) return filled(words.hiddenTimes, { times: concern.times })
  if (concern.kind !== 'cache-break') return undefined
  const { misses, cause, extraCost } = concern
  const tokens = misses.reduce((sum, miss) => sum + miss.tokens, 0)
  return [
    'names' in cause && `(${cause.names})`,
    filled(misses.length > 1 ? words.missed : words.missedOnce, { tokens, requests: misses.length }),
    isPriced(extraCost) && filled(words.extra, { cost: costText(extraCost) }),
  ]
    .filter(Boolean)
    .join(' ')
}

function proofText({ role, text, line, by }: Proof, words: ConcernWords): string {
  const where = by ? ` (${filled(words.bySubagent, { title: by.title ?? '' })})` : ''
  return `${words.roles[role]}: \`${text}\`${where}${line ? ` → ${line}` : ''}`
}

function evidenceLines(concern: Concern, words: ConcernWords): string[] {
  if (concern.kind !== 'cache-break') return concern.proofs.map((proof) => proofText(proof, words))
  const diff = concern.cause.changed === 'system-prompt' ? concern.cause.diff : []
  return diff.flatMap(({ sign, text }) => (sign === 'gap' ? [] : `\`${sign} ${text}\``))
}

/** All of it, on one line. */
export function messageOfConcern(concern: Concern, words: ConcernWords): string {
  const parts = [`${headlineOf(concern, words)}.`, remarkOf(concern, words), evidenceLines(concern, words).join('; ')]
  return parts.filter(Boolean).join(' ')
}

/** A message that puts the evidence to the agent. */
export function replyTo(concern: Concern, words: ConcernWords): string {
  const facts = [headlineOf(concern, words), ...evidenceLines(concern, words).map((line) => `- ${line}`)].join('\n')
  const remark = remarkOf(concern, words)
  const told = concern.kind === 'unsupported-claim' ? [remark, facts] : [facts, remark]
  return [...told, words.asks[concern.kind]].filter(Boolean).join('\n\n')
}
