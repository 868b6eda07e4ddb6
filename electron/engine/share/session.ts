import { isStanding } from '#shared/concerns.ts'
import { PRICES_DATE } from '#shared/cost.ts'
import type { SessionEntry } from '#shared/library.ts'
import type { SessionSharing, ShareOptions } from '#shared/share.ts'
import { startingRow } from '../views/children.ts'
import { DocumentBuilder, linked } from './builder.ts'
import { addConversation } from './conversation.ts'
import type { SharedDocument, Target } from './document.ts'
import { Handover, type Family, type Member } from './family.ts'
import { addSection, addSummary } from './summary.ts'

/** Parents come before their children, so each can be told where it was started. */
async function addSubagents(handover: Handover): Promise<void> {
  const { builder, family, profiles } = handover
  const starts = new Map<string, Target | undefined>()
  function noteStarts(member: Member): void {
    for (const { key } of [...member.children.values()].flat()) {
      const rowId = startingRow(member.log.session, member.children, key)
      if (rowId !== undefined) starts.set(key, handover.near(member, rowId))
    }
  }

  function addOne(subagent: SessionEntry): Promise<void> {
    const { key, title, ending, failures, toolCalls } = subagent
    const profile = profiles.get(key)
    const heading = [
      builder.label('subagent', { title: handover.titleOf(key, title) }),
      ending !== undefined && builder.ending(ending),
      builder.some('failures', failures, 'failed'),
      builder.some('doubts', profile?.concerns.filter(isStanding).length ?? 0, 'unsure'),
    ]
    const aside = [builder.label('calls', { count: toolCalls }), profile && builder.cost(profile.cost.total, 4)]
    return builder.addGroup({ role: 'subagent', id: handover.subagentAt(key), heading, aside }, async () => {
      const start = starts.get(key)
      if (start && handover.choices.format === 'html') builder.addLine(linked(builder.label('startedHere'), start))
      const wasRead = await family.open(subagent, async (member) => {
        noteStarts(member)
        await addConversation(handover, member)
        return true
      })
      if (!wasRead) builder.addOmission('unreadable')
    })
  }

  noteStarts(family.root)
  for (const subagent of family.subagents) await addOne(subagent)
}

/** A whole session: its summary, its conversation, and its subagents'. */
export async function sessionDocument(
  family: Family,
  sharing: SessionSharing,
  options: ShareOptions,
): Promise<SharedDocument> {
  const builder = await DocumentBuilder.start(options)
  const handover = new Handover(builder, family, sharing)
  const { root, title, subagents } = family
  const { choices } = handover
  const { header, settings } = root.log.session
  await handover.judge()

  builder.addHeading(1, handover.titleOf(root.key, title))
  builder.addLine(builder.code(header?.id ?? ''), builder.text(settings.model ?? ''), builder.time(header?.createdAt))
  await addSummary(handover)
  await addSection(builder, 'conversation', () => addConversation(handover, root))
  if (choices.subagents && subagents.length > 0) await addSection(builder, 'subagents', () => addSubagents(handover))

  builder.addOmission(options.redact ? 'masked' : 'unmasked')
  if (!choices.calls) builder.addOmission('withoutCalls')
  if (!choices.background) builder.addOmission('withoutBackground')
  if (!choices.subagents && subagents.length > 0) builder.addOmission('withoutSubagents')
  builder.add({ kind: 'omission', span: builder.label('estimate', { date: builder.text(PRICES_DATE) }) })
  return builder.document
}
