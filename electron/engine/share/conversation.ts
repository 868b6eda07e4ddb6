import { isStanding } from '#shared/concerns.ts'
import { decimalsFor } from '#shared/cost.ts'
import { isAttempt, isText, type AttemptRow, type Row, type TurnRow } from '#shared/rows.ts'
import { Pacer } from '../log/pacer.ts'
import { stepsIn } from '../views/conversation.ts'
import { sectionsOf } from '../views/detail.ts'
import { hasPassed } from '../views/failures.ts'
import { outlineOf, turnIn } from '../log/outline.ts'
import { ownText } from '../views/texts.ts'
import { turnCost } from '../views/turn-cost.ts'
import { linked, toned, type DocumentBuilder, type Part } from './builder.ts'
import { addBorneOut, addConcern } from './concerns.ts'
import type { Handover, Member } from './family.ts'
import { addSections, headingOf } from './row.ts'

function passOf(builder: DocumentBuilder, row: AttemptRow): Part {
  if (row.passedAt === undefined) return undefined
  return hasPassed(row) ? toned(builder.label('passedLater'), 'quiet') : toned(builder.label('afterTestEdit'), 'unsure')
}

function addRow(handover: Handover, member: Member, row: Row, isStep: boolean): Promise<void> {
  const { builder, family, choices } = handover
  const { key, log, children } = member
  const preview = row.kind === 'call' ? row.does === 'shell' && row.subject : isText(row) && row.preview
  const sources = isStep && preview ? [ownText(log, row)] : []
  const start = {
    role: isStep ? 'step' : row.kind === 'prompt' || row.kind === 'answer' ? row.kind : 'event',
    id: handover.rowAt(key, row.id),
    tone: row.kind === 'finding' ? 'unsure' : undefined,
    gist:
      isStep &&
      preview !== false &&
      (row.kind === 'call' ? builder.code(preview, sources) : builder.text(preview, sources)),
  } as const
  const heading = [...headingOf(builder, log, row), isAttempt(row) && passOf(builder, row)]
  const aside = [row.kind === 'call' && builder.duration(row.durationMs)]
  return builder.addGroup({ ...start, heading, aside }, async () => {
    await addSections(builder, sectionsOf(log, row), choices.images ? (id) => family.imageOf(key, id) : undefined)
    for (const child of children.get(row.id) ?? []) {
      const to = handover.subagentAt(child.key)
      if (to)
        builder.addLine(linked(builder.label('subagent', { title: handover.titleOf(child.key, child.title) }), to))
    }
  })
}

/** What the steps come to, as the window's folded line says it. */
function lineOf({ builder, profiles }: Handover, { key }: Member, rows: Row[]): Part[] {
  const { done, calls, retries } = stepsIn(rows)
  const total = (count: 'failed' | 'passed'): number => done.reduce((sum, deed) => sum + deed[count], 0)
  const [failed, passed] = [total('failed'), total('passed')]
  const doubts = profiles
    .get(key)
    ?.concerns.filter(
      (concern) => isStanding(concern) && concern.rowId >= rows[0]!.id && concern.rowId <= rows.at(-1)!.id,
    )
  const kinds = new Set(rows.flatMap(({ kind }) => (kind === 'turn' ? [] : kind)))
  return [
    ...(calls > 0 ? [builder.label('steps', { count: calls })] : [...kinds].map((kind) => builder.word('kinds', kind))),
    ...done.map(({ deed, count }) => builder.label(deed, { count })),
    builder.some('someFailed', failed, passed < failed ? 'failed' : undefined),
    failed > 0 && passed === failed && builder.label('passedLater'),
    builder.some('retries', retries, 'unsure'),
    builder.some('doubts', doubts?.length ?? 0, 'unsure'),
  ]
}

/** Runs of rows that are all steps, or all not. */
function runsOf(rows: Row[], isStep: (row: Row) => boolean): Row[][] {
  const runs: Row[][] = []
  for (const row of rows) {
    const last = runs.at(-1)
    if (last && isStep(last[0]!) === isStep(row)) last.push(row)
    else runs.push([row])
  }
  return runs
}

/** A member's own rows in their order, by turn, with the steps that the window folds in a group of their own. */
export async function addConversation(handover: Handover, member: Member): Promise<void> {
  const { builder, family, choices, profiles } = handover
  const { key, log } = member
  const { session } = log
  const { concerns = [], borneOut = [] } = profiles.get(key) ?? {}
  const pacer = new Pacer()
  const own = outlineOf(log.reading)
    .filter(({ to }) => to > session.lineage.ownFrom)
    .map((stretch) => ({ ...stretch, turn: turnIn(session.rows, stretch) }))

  async function addRows(rows: Row[], areSteps: boolean): Promise<void> {
    for (const row of rows) {
      await addRow(handover, member, row, areSteps && row.kind !== 'answer')
      if (pacer.isDue) await pacer.pause()
    }
  }

  async function addStretch({ from, to, said, turn }: (typeof own)[number]): Promise<void> {
    const rows = session.rows
      .slice(Math.max(from, session.lineage.ownFrom), to)
      .filter((row) => row !== turn && handover.shows(row))
    const inView = new Set(said)
    // What a turn failed with is no step, and nor is a remark with no calls around it.
    const lastError = turn?.ending === 'error' ? rows.findLast(({ kind }) => kind === 'error') : undefined
    const isStep = (row: Row): boolean =>
      !inView.has(row.id) && row !== lastError && (choices.calls || row.kind !== 'answer')
    for (const run of runsOf(rows, isStep)) {
      if (!isStep(run[0]!)) await addRows(run, false)
      else await builder.addGroup({ role: 'steps', heading: lineOf(handover, member, run) }, () => addRows(run, true))
    }
  }

  async function addTurnEnd({ id }: TurnRow): Promise<void> {
    for (const concern of concerns) if (concern.turnRowId === id) await addConcern(handover, member, concern)
    for (const claim of borneOut) if (claim.turnRowId === id) await addBorneOut(handover, member, claim)
  }

  if (session.lineage.ownFrom > 0) builder.addOmission('inherited')
  const parts = [...Map.groupBy(own, (stretch) => stretch.turn ?? stretch).values()]
  const costs = await Array.fromAsync(parts, ([first]) => first!.turn && turnCost(session, first!.from, family.prices))
  const decimals = decimalsFor(costs)
  for (const [index, part] of parts.entries()) {
    const { turn } = part[0]!
    if (!turn) {
      await addStretch(part[0]!)
      continue
    }
    const aside = [builder.time(turn.time), builder.duration(turn.durationMs), builder.cost(costs[index]!, decimals)]
    const start = { id: handover.rowAt(key, turn.id), heading: headingOf(builder, log, turn), aside }
    await builder.addGroup({ role: 'turn', ...start }, async () => {
      for (const stretch of part) await addStretch(stretch)
      await addTurnEnd(turn)
    })
  }
}
