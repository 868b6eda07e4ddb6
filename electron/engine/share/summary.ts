import { isStanding } from '#shared/concerns.ts'
import { isPriced } from '#shared/cost.ts'
import type { ChangedFile } from '#shared/explain.ts'
import { compact } from '#shared/figures.ts'
import { SEVERITY, type Outcome } from '#shared/outcomes.ts'
import type { SessionFailure } from '#shared/session.ts'
import { findingsOf } from '../log/model/findings.ts'
import { activeMs } from '../views/axis.ts'
import { factsOf } from '../views/facts.ts'
import { failureRows, groupFailures, hasPassed } from '../views/failures.ts'
import { linked, spansOf, toned, type DocumentBuilder, type Part } from './builder.ts'
import { evidenceLines } from './concerns.ts'
import type { Block, Span, Target } from './document.ts'
import type { Handover, Member } from './family.ts'
import { addContent } from './row.ts'
import { sourcesOfRow } from './sources.ts'
import { chartOf } from './timeline.ts'

/** The summary lists so many of each, and says how many more there are. */
const LISTED = { concerns: 50, causes: 50, occurrences: 12, files: 200 }

type Figure = Extract<Block, { kind: 'figures' }>['items'][number]
type Title = Extract<Target, 'timeline' | 'concerns' | 'failures' | 'files' | 'conversation' | 'subagents'>

export function addSection(builder: DocumentBuilder, id: Title, addBlocks: () => unknown): Promise<void> {
  return builder.addGroup({ role: 'section', id, heading: [builder.word('titles', id)] }, addBlocks)
}

function figure(label: Span, value: Span, ...notes: Part[]): Figure {
  return { label, value, notes: spansOf(...notes) }
}

function outcomeFigure(handover: Handover): Figure {
  const { builder, family } = handover
  const { session } = family.root.log
  const { ending } = factsOf(session)
  const word = ending === undefined ? builder.label('noTurn') : builder.ending(ending)
  const answer = session.rows.slice(session.lineage.ownFrom).findLast(({ kind }) => kind === 'answer')
  const findings = new Set(findingsOf(session).map(({ kind }) => kind))
  return figure(
    builder.label('outcome'),
    word.tone === 'quiet' ? toned(word, undefined) : word,
    ...[...findings].map((kind) => toned(builder.word('findings', kind), 'unsure')),
    answer && handover.choices.format === 'html' && linked(builder.label('lastAnswer'), `row-${answer.id}`),
  )
}

/** A log that is given by itself comes without its subagents'. */
function missingSubagents({ log: { session }, children }: Member): number {
  const started: Outcome[] = ['ok', 'background', 'subagent-failed']
  return session.rows
    .slice(session.lineage.ownFrom)
    .filter((row) => row.kind === 'call' && row.does === 'delegate' && started.includes(row.outcome))
    .filter(({ id }) => !children.has(id)).length
}

function costFigure({ builder, family, profiles }: Handover): Figure {
  const { root, subagents } = family
  const { total, subagents: theirs } = profiles.get(root.key)!.cost
  const tokens = subagents.reduce((sum, subagent) => sum + subagent.tokens, factsOf(root.log.session).tokens)
  return figure(
    builder.label('cost'),
    builder.cost(total) || toned(builder.label('unpriced'), 'quiet'),
    builder.label('tokens', { value: builder.text(compact(tokens)) }),
    isPriced(theirs) && builder.label('ofSubagents', { cost: builder.cost(theirs) || undefined }),
    builder.some('missingSubagents', missingSubagents(root), 'unsure'),
  )
}

function figuresOf(handover: Handover): Figure[] {
  const { builder, family, profiles } = handover
  const { root, subagents } = family
  const { session } = root.log
  const { totals, activity } = session
  const troubled = failureRows(session, false)
  const failed = troubled.filter(({ outcome }) => SEVERITY[outcome] === 'failed')
  const retries = troubled.filter(({ outcome }) => outcome === 'retry').length
  const never = failed.filter(({ passedAt }) => passedAt === undefined).length
  const passed = failed.filter(hasPassed).length
  const standingIn = (key: string): number => profiles.get(key)?.concerns.filter(isStanding).length ?? 0
  const standing = standingIn(root.key)
  const inSubagents = (counts: number[]): Part =>
    builder.some(
      'inSubagents',
      counts.reduce((a, b) => a + b, 0),
      'unsure',
    )
  const active = builder.duration(activeMs(activity.stretches.slice(activity.ownFrom))) || undefined
  return [
    outcomeFigure(handover),
    figure(
      builder.label('work'),
      builder.label('turns', { count: totals.turns }),
      builder.label('calls', { count: totals.calls }),
      builder.some('subagents', subagents.length),
      builder.label('active', { duration: active }),
    ),
    costFigure(handover),
    figure(
      builder.word('titles', 'failures'),
      toned(builder.text(String(failed.length)), passed < failed.length ? 'failed' : undefined),
      builder.some('neverPassed', never),
      builder.some('someAfterTestEdit', failed.length - never - passed),
      builder.some('somePassed', passed),
      builder.some('retries', retries),
      builder.some('unended', troubled.length - failed.length - retries, 'unsure'),
      inSubagents(subagents.map(({ failures }) => failures)),
    ),
    figure(
      builder.word('titles', 'concerns'),
      toned(builder.text(String(standing)), standing > 0 ? 'unsure' : undefined),
      builder.some('setAside', profiles.get(root.key)!.concerns.length - standing),
      inSubagents(subagents.map(({ key }) => standingIn(key))),
    ),
  ]
}

function addRest(builder: DocumentBuilder, total: number, listed: number): void {
  if (total > listed) builder.addOmission('more', total - listed)
}

function turnLink(handover: Handover, turn: number | undefined, to: Target | undefined): Part {
  return linked(
    turn === undefined ? handover.builder.label('noTurnNumber') : handover.builder.label('turn', { turn }),
    to,
  )
}

/** Those that read alike share a card, with a line for each. The conversation has all their evidence. */
async function addConcerns(handover: Handover): Promise<void> {
  const { builder, family, profiles } = handover
  const { root } = family
  const concerns = profiles.get(root.key)!.concerns.filter(isStanding)
  if (concerns.length === 0) return
  await addSection(builder, 'concerns', async () => {
    for (const alike of Map.groupBy(concerns.slice(-LISTED.concerns), (one) => builder.headline(one).text).values()) {
      const heading = [toned(builder.headline(alike[0]!), 'unsure')]
      const aside = [alike.length > 1 && builder.label('times', { count: alike.length })]
      await builder.addGroup({ role: 'concern', tone: 'unsure', heading, aside }, async () => {
        for (const concern of alike) {
          const [first = []] = await evidenceLines(handover, root, concern)
          builder.addLine(turnLink(handover, concern.turn, handover.near(root, concern.rowId)), ...first)
        }
      })
    }
    addRest(builder, concerns.length, LISTED.concerns)
  })
}

/** By its first member, since a cause is a command without its digits, which can hide a key from the patterns. */
function causeOf(handover: Handover, failure: SessionFailure): { spans: Span[]; details: Span[] } {
  const { builder, family, choices } = handover
  const { tool, kind, count, neverPassed, afterTestEdit, occurrences } = failure
  const { root } = family
  const { rowId, subject, tellingLine = '' } = occurrences[0]!
  const row = root.log.session.rows[rowId]!
  const sources = sourcesOfRow(root.log, row)
  const byTurn = Map.groupBy(occurrences, ({ turn }) => turn)
  const places = [...byTurn.values()].slice(0, LISTED.occurrences).map(([first]) => first!)
  const isOpen = neverPassed > 0 && kind !== 'retry'
  return {
    spans: spansOf(
      builder.text(tool),
      isOpen ? builder.outcome(kind) : toned(builder.outcome(kind), undefined),
      builder.label('times', { count }),
      builder.some('somePassed', count - neverPassed, 'ok'),
      builder.some('someAfterTestEdit', afterTestEdit, 'unsure'),
      ...places
        .toSorted((a, b) => a.rowId - b.rowId)
        .map((at) => turnLink(handover, at.turn, handover.near(root, at.rowId))),
      byTurn.size > places.length && builder.text('…'),
    ),
    details:
      row.kind === 'call' && !choices.calls
        ? []
        : spansOf(builder.code(subject, sources), builder.code(tellingLine, sources)),
  }
}

function aboutFile(builder: DocumentBuilder, { isNew, gone, edits, added, removed }: ChangedFile): Part[] {
  return [
    (gone ?? isNew) && builder.word('fates', gone ?? 'created'),
    builder.label('changes', { count: edits }),
    added > 0 && toned(builder.text(`+${added}`), 'ok'),
    removed > 0 && toned(builder.text(`−${removed}`), 'failed'),
  ]
}

function addFile(handover: Handover, file: ChangedFile): Promise<void> {
  const { builder, family, choices } = handover
  return builder.addGroup(
    { role: 'file', heading: [builder.code(file.path)], aside: aboutFile(builder, file) },
    async () => {
      for (const { key, subagent, rowId, turn, diff } of await family.edits(file.path)) {
        if (subagent !== undefined && !choices.subagents) {
          builder.addOmission('bySubagent')
          continue
        }
        builder.addLine(
          subagent !== undefined && builder.label('subagent', { title: handover.titleOf(key, subagent) }),
          turnLink(handover, turn, handover.rowAt(key, rowId)),
        )
        addContent(builder, diff)
      }
    },
  )
}

/** A page folds each file's diffs under its name. Markdown has them once, in the conversation. */
async function addFiles(handover: Handover): Promise<void> {
  const { builder, family, choices } = handover
  const { total, items } = await family.files()
  if (total === 0) return
  await addSection(builder, 'files', async () => {
    const listed = items.slice(0, LISTED.files)
    if (choices.format === 'html') for (const file of listed) await addFile(handover, file)
    else {
      const lines = listed.map((file) => spansOf(builder.code(file.path), ...aboutFile(builder, file)))
      builder.add({ kind: 'list', items: lines.map((spans) => ({ spans, details: [] })) })
    }
    addRest(builder, total, listed.length)
    builder.addOmission('notCovered')
  })
}

/** What a reader wants to know first: how it ended, what it cost, what went wrong, and what it changed. */
export async function addSummary(handover: Handover): Promise<void> {
  const { builder, family, choices } = handover
  const { root } = family
  builder.add({ kind: 'figures', items: figuresOf(handover) })

  const chart = choices.format === 'html' && chartOf(handover)
  if (chart) await addSection(builder, 'timeline', () => builder.add(chart))

  await addConcerns(handover)

  const causes = groupFailures(root.log.session, false)
  if (causes.total > 0) {
    await addSection(builder, 'failures', () => {
      builder.add({
        kind: 'list',
        items: causes.items.slice(0, LISTED.causes).map((cause) => causeOf(handover, cause)),
      })
      addRest(builder, causes.total, LISTED.causes)
    })
  }

  if (choices.calls) await addFiles(handover)
}
