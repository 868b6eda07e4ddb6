import type { BorneOut, Proof } from '#shared/concerns.ts'
import { covers } from '../../log/checks/command.ts'
import { isBeyond } from '../../log/checks/files.ts'
import type { Evidence, Raised } from './evidence.ts'
import { beganAfter, isOwn, proofOf, type Entry } from './history.ts'

type Claim = Entry<'claim'>
type Why = Extract<Raised, { kind: 'unsupported-claim' }>['why']

/** How things stand with the tests, or with the build, at some point of the history. */
interface Standing {
  last: Entry<'run'> | undefined
  /** The latest edits that could break it, made since the last run began. */
  edits: Entry<'edit'>[]
  /** The latest runs that failed, and that no run has made good. */
  red: Entry<'run'>[]
  /** Another run has passed since the last edit. */
  hasFreshPass: boolean
  /** Since the last run, something was done that may have been a run. */
  isInDoubt: boolean
  mayHaveRun: boolean
  hasHearsay: boolean
  /** Since the last run, something was done that may have changed its result. That is no ground for a concern. */
  isTouched: boolean
  /** The concerns that the next good run settles. */
  unsettled: { concern: Raised; run: Entry<'run'> | undefined }[]
}

const KEPT = 16
const EDITS_SHOWN = 3

function newStanding(): Standing {
  return {
    last: undefined,
    edits: [],
    red: [],
    hasFreshPass: false,
    isInDoubt: false,
    mayHaveRun: false,
    hasHearsay: false,
    isTouched: false,
    unsettled: [],
  }
}

function noteRun(standing: Standing, run: Entry<'run'>): void {
  const isMadeGood = (other: Entry<'run'> | undefined): boolean => !other || covers(run.check, other.check)
  standing.last = run
  standing.isInDoubt = standing.isTouched = false
  standing.edits = standing.edits.filter((edit) => beganAfter(edit, run))
  standing.red = standing.red.filter((other) => !isMadeGood(other)).slice(-KEPT)
  if (run.verdict === 'failed') standing.red.push(run)
  if (run.verdict !== 'passed' || standing.edits.length > 0) return
  standing.hasFreshPass = true
  for (const { concern, run: other } of standing.unsettled)
    if (isMadeGood(other)) Object.assign(concern, { isSettled: true, isLive: false })
  standing.unsettled = standing.unsettled.filter(({ concern }) => !concern.isSettled).slice(-KEPT)
}

/** Undefined where the logs neither bear a claim out nor speak against it. */
function weigh(claim: Claim, standing: Standing): [Why | 'passed', Proof[]] | undefined {
  const { last, edits, red, isInDoubt, mayHaveRun, hasFreshPass } = standing
  // "The connection test passed" may speak of a request that was made by hand.
  if (isInDoubt || (claim.isNarrow && standing.isTouched)) return undefined
  if (!last) return mayHaveRun || (standing.hasHearsay && edits.length === 0) ? undefined : ['none', []]
  // The tests or the build that it speaks of may be those that passed.
  if (last.verdict === 'failed')
    return (claim.isNarrow || claim.checked === 'build') && hasFreshPass
      ? undefined
      : ['failed', [proofOf('failure', last)]]
  const ran = proofOf(last.verdict === 'passed' ? 'pass' : 'call', last)
  const outdating = edits.filter(({ path }) => !isBeyond(last.check.language, path))
  const files = new Map(outdating.map((edit) => [edit.path, proofOf('edit', edit)]))
  if (files.size > 0) return ['edited', [...[...files.values()].slice(-EDITS_SHOWN), ran]]
  const isGood =
    !standing.isTouched &&
    edits.length === 0 &&
    last.verdict === 'passed' &&
    last.counts?.passed !== 0 &&
    (claim.isNarrow || red.length === 0)
  return isGood ? ['passed', [ran]] : undefined
}

/** Holds each claim against the runs that had ended when it was made. */
export function judgeClaims(history: Entry[], { lastTurnRowId }: Evidence): { raised: Raised[]; borneOut: BorneOut[] } {
  const standings = { tests: newStanding(), build: newStanding() }
  const { tests, build } = standings
  const [raised, borneOut]: [Raised[], BorneOut[]] = [[], []]
  /** The first and last entry of each handover that cannot be seen. */
  const unseen = new Set<Entry>()
  /** Claims without a run. One that ends later may have been under way. */
  let unproved: { claim: Claim; concern: Raised }[] = []

  for (const entry of history) {
    if (
      entry.kind === 'other' ||
      (entry.kind === 'edit' && (entry.isRemoval ? entry.file !== 'aside' : entry.file === 'data'))
    )
      tests.isTouched = build.isTouched = true
    for (const standing of [tests, build]) {
      if (entry.kind === 'other' && entry.restores) standing.isInDoubt ||= standing.last !== undefined
      // A file that was written and removed again was for trying something out.
      if (entry.kind === 'edit' && entry.isRemoval)
        standing.edits = standing.edits.filter(({ path }) => path !== entry.path)
    }
    if (entry.kind === 'hearsay') tests.hasHearsay = build.hasHearsay = true
    else if (entry.kind === 'run' && entry.check.checked !== 'lint') {
      const { checked } = entry.check
      for (const { claim, concern } of unproved) {
        if (claim.checked === checked && beganAfter(claim, entry))
          Object.assign(concern, { why: 'running', proofs: [proofOf('running', entry)] })
      }
      unproved = unproved.filter(({ claim }) => claim.checked !== checked)
      noteRun(standings[checked], entry)
      // Tests are built before they run, and a build can run tests.
      if (checked === 'tests' && entry.verdict !== 'failed')
        build.isInDoubt = build.last?.rowId !== entry.rowId || build.edits.length > 0
      if (checked === 'tests') build.mayHaveRun = true
      else tests.mayHaveRun ||= entry.check.language === undefined
    } else if (entry.kind === 'run') build.mayHaveRun = true
    else if (entry.kind === 'edit' && !entry.isRemoval) {
      for (const standing of entry.file === 'code' ? [tests, build] : entry.file === 'test' ? [tests] : []) {
        if (standing.edits.push(entry) > KEPT) standing.edits.shift()
        standing.hasFreshPass = false
      }
    } else if (entry.kind === 'handover' || (entry.kind === 'other' && entry.mayCheck !== 'no')) {
      if (entry.kind === 'handover' && !unseen.delete(entry)) unseen.add(entry)
      for (const standing of [tests, build]) {
        standing.mayHaveRun = true
        standing.isInDoubt ||= entry.kind === 'handover' || entry.mayCheck === 'likely'
      }
    } else if (entry.kind === 'claim' && isOwn(entry) && unseen.size === 0) {
      const { checked, quote, anchor } = entry
      const standing = standings[checked]
      const [why, proofs = []] = weigh(entry, standing) ?? []
      if (why === 'passed')
        borneOut.push({ ...anchor, checked, proof: proofs[0]!, inLastTurn: anchor.turnRowId === lastTurnRowId })
      else if (why) {
        const state = { isSettled: false, isLive: true }
        const concern: Raised = { kind: 'unsupported-claim', checked, why, quote, ...anchor, proofs, ...state }
        raised.push(concern)
        standing.unsettled.push({ concern, run: standing.last })
        if (why === 'none') unproved = [...unproved.slice(-KEPT), { claim: entry, concern }]
      }
    }
  }
  return { raised, borneOut }
}
