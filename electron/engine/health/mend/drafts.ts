import type { Change, Dsh, HealthFinding, Loss, Plan } from '#shared/verdict.ts'
import type { Json } from '../../json.ts'
import type { Log } from '../../log/log.ts'
import type { Pacer } from '../../log/pacer.ts'
import { rewrite } from './rewrite.ts'
import { branchesOf, cutOf, damageOf, type Selection } from './selections.ts'
import type { Survey } from './survey.ts'

export interface Case {
  log: Log
  survey: Survey
  header: Json
  findings: HealthFinding[]
  /** The changes to its place, its framing and its header, which every plan makes. */
  outer: Change[]
}

/** A plan, and the lines of its result. */
export interface Draft {
  plan: Plan
  lines: () => Generator<string>
}

/** Whom a log is to be mended for. What only a later release writes is no fault to be mended for 0.1.0. */
function dshsFor({ header, findings, outer }: Case): Dsh[] {
  const faults = findings.filter(({ effects }) => effects.current)
  const troublesOld = outer.length > 0 || faults.some(({ effects }) => effects.old)
  if (!troublesOld && faults.length === 0) return []
  return header.version === 0 && troublesOld ? ['old', 'current'] : ['current']
}

async function* draftsFor(one: Case, selection: Selection, pacer: Pacer): AsyncGenerator<Draft> {
  const { log, header, outer } = one
  for (const dsh of dshsFor(one)) {
    const { acceptedBy, lines, ...result } = await rewrite(log, header, selection, dsh, pacer)
    const loses = [...selection.loses, ...result.loses]
    const changes = [...outer, ...selection.changes, ...result.changes]
    const isForUpgrade = dsh === 'current' && header.version === 0
    const name = selection.kind !== 'whole' ? selection.kind : loses.length > 0 ? 'keep-readable' : 'mend'
    if (acceptedBy.length > 0 && changes.length + loses.length > 0) {
      yield {
        plan: { name: isForUpgrade ? `${name}-for-upgrade` : name, loses, changes, acceptedBy, isForUpgrade },
        lines,
      }
    }
    if (acceptedBy.includes('current')) return
  }
}

/** The plans that rewrite a log, those that keep the most first. Each has been tried, and its result checked. */
export async function* draftsOf(one: Case, pacer: Pacer): AsyncGenerator<Draft> {
  const { log, survey } = one
  const branches = branchesOf(log, survey, damageOf(log, survey))
  const loses: Loss[] = [...branches[0]!.loses]
  for (const branch of branches) {
    for await (const draft of draftsFor(one, branch, pacer)) {
      if (branch === branches[0]) loses.push(...draft.plan.loses)
      yield draft
    }
  }
  const cut = cutOf(log, branches[0]!, loses)
  if (cut) yield* draftsFor(one, cut, pacer)
}
