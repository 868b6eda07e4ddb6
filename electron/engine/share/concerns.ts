import { isStanding, type BorneOut, type Concern, type Proof } from '#shared/concerns.ts'
import { ownText } from '../views/texts.ts'
import { linked, spansOf, toned, type Part } from './builder.ts'
import type { Handover, Member } from './family.ts'
import { sourcesOfRow } from './sources.ts'

/** A proof quotes a call, so it goes only where that call does. */
async function proofOf(handover: Handover, member: Member, proof: Proof): Promise<Part[]> {
  const { builder, family, choices } = handover
  const { role, rowId, text, line = '', by } = proof
  const quote = (from: Member): Part[] => {
    const row = from.log.session.rows[rowId]
    const sources = row ? sourcesOfRow(from.log, row) : []
    const said = builder.code(line, sources)
    return [
      toned(builder.word('roles', role), 'quiet'),
      linked(builder.code(text, sources), handover.near(from, rowId)),
      by && builder.label('subagent', { title: handover.titleOf(by.key, by.title) }),
      said && toned(said, 'quiet'),
    ]
  }
  if (!choices.calls || role === 'request') return []
  if (!by) return quote(member)
  const subagent = choices.subagents && family.subagents.find(({ key }) => key === by.key)
  return (subagent && (await family.open(subagent, quote))) || []
}

function concernHeading({ builder }: Handover, concern: Concern): Part[] {
  const state = concern.isDismissed ? 'dismissed' : concern.isSettled && 'settled'
  return [toned(builder.headline(concern), state ? 'quiet' : 'unsure'), state && toned(builder.label(state), 'quiet')]
}

/** What it says besides its headline, and the rows that prove it. */
export async function evidenceLines(handover: Handover, member: Member, concern: Concern): Promise<Part[][]> {
  const { log } = member
  const sources = 'quote' in concern ? [ownText(log, log.session.rows[concern.rowId]!)] : []
  const proofs = await Array.fromAsync(concern.proofs, (proof) => proofOf(handover, member, proof))
  return [[handover.builder.remark(concern, sources)], ...proofs].filter((parts) => spansOf(...parts).length > 0)
}

export function addConcern(handover: Handover, member: Member, concern: Concern): Promise<void> {
  const { builder, choices } = handover
  const tone = isStanding(concern) ? 'unsure' : 'quiet'
  return builder.addGroup({ role: 'concern', tone, heading: concernHeading(handover, concern) }, async () => {
    for (const parts of await evidenceLines(handover, member, concern)) builder.addLine(...parts)
    if (choices.background && concern.kind === 'cache-break' && concern.cause.changed === 'system-prompt')
      builder.addDiff(concern.cause.diff)
  })
}

export async function addBorneOut(handover: Handover, member: Member, { checked, proof }: BorneOut): Promise<void> {
  const { builder } = handover
  const [, ...run] = await proofOf(handover, member, proof)
  builder.addLine(toned(builder.word('borneOut', checked), 'ok'), ...run)
}
