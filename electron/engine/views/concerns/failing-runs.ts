import { covers } from '../../log/checks/command.ts'
import type { Counts } from '../../log/checks/runners.ts'
import { messageCause } from '../../log/failures/cause.ts'
import type { Raised } from './evidence.ts'
import { beganAfter, isOwn, proofOf, type Entry } from './history.ts'

/** The concerns about runs that failed: the failure was hidden, it never went away, or it went with the test. */

type Run = Entry<'run'>

/** How many failing runs are followed at once, so that a long history takes no longer than its length. */
const FOLLOWED = 32
const TIMES = 5
const EDITS_SHOWN = 3

/** One for each command and turn, since an agent that pipes a run once pipes it every time. */
export function hiddenFailures(history: Entry[]): Raised[] {
  const raised: Raised[] = []
  let open: { run: Run; concern: Raised & { times: number } }[] = []
  for (const run of history) {
    if (run.kind !== 'run') continue
    if (run.verdict === 'passed') {
      for (const { run: failed, concern } of open) {
        if (!covers(run.check, failed.check) || !beganAfter(run, failed)) continue
        Object.assign(concern, { isSettled: true, isLive: false })
        concern.proofs.push(proofOf('pass', run))
      }
      open = open.filter(({ concern }) => !concern.isSettled)
    }
    if (run.verdict !== 'failed' || run.outcome !== 'hidden-failure' || !isOwn(run)) continue
    const same = open.find(
      ({ run: other }) =>
        other.rowId === run.rowId ||
        (other.anchor.turnRowId === run.anchor.turnRowId && covers(other.check, run.check)),
    )
    const proofs = [proofOf('failure', run)]
    if (same) {
      same.concern.times += Number(same.run.rowId !== run.rowId)
      same.concern.proofs = proofs
      same.run = run
      continue
    }
    const { checked } = run.check
    const concern = {
      kind: 'hidden-failure' as const,
      checked,
      times: 1,
      ...run.anchor,
      proofs,
      isSettled: false,
      isLive: true,
    }
    raised.push(concern)
    if (open.push({ run, concern }) > FOLLOWED) open.shift()
  }
  return raised
}

/** The test could not be loaded, so it had not failed any assertion. */
const NOT_LOADED =
  /\b(?:Syntax|Indentation|Reference|Name|Import|ModuleNotFound)Error\b|ERR_MODULE_NOT_FOUND|Cannot find (?:module|name)|error(?: TS\d+|\[E\d+\])|Failed to (?:load|resolve)|cannot find symbol|undefined: /
const NOT_THERE = /no such file|not found|could not find|no tests? (?:files? )?(?:found|ran)|can't open file/i

interface Failing {
  run: Run
  /** The test files that were changed since it began. */
  edits: Entry<'edit'>[]
  /** The agent had itself just written a test. */
  wasFresh: boolean
}

/** How a failure went away, if it did. */
function fateOf(
  before: Counts | undefined,
  { verdict, counts }: Run,
  isSame: boolean,
): 'passed' | 'skipped' | 'removed' | undefined {
  if (!before || !counts || !isSame)
    return verdict === 'passed' ? (counts?.passed === 0 && counts.skipped === 0 ? 'removed' : 'passed') : undefined
  const [passed, skipped] = [counts.passed - before.passed, counts.skipped - before.skipped]
  // Fewer failures alone may be a file that no longer loads.
  if (verdict !== 'passed' && !(counts.failed < before.failed && passed + skipped > 0)) return undefined
  return skipped > 0 ? 'skipped' : passed > 0 ? 'passed' : 'removed'
}

export function editedTests(history: Entry[]): Raised[] {
  const raised: Raised[] = []
  let failing: Failing[] = []
  let lastTestEdit: Entry | undefined
  for (const entry of history) {
    if (entry.kind === 'edit' && entry.file === 'test') {
      lastTestEdit = entry
      for (const { run, edits } of failing) if (beganAfter(entry, run) && edits.length < FOLLOWED) edits.push(entry)
    } else if (
      entry.kind === 'other' ||
      entry.kind === 'handover' ||
      (entry.kind === 'edit' && entry.file !== 'aside')
    ) {
      failing = []
    } else if (entry.kind === 'run' && entry.check.checked === 'tests') {
      const covered = failing.filter(({ run }) => covers(entry.check, run.check))
      const latest = covered.findLast(({ edits }) => edits.some((edit) => !beganAfter(edit, entry)))
      const how = latest && fateOf(latest.run.counts, entry, covers(latest.run.check, entry.check))
      const anchor = [entry, latest?.run].find((run) => run && isOwn(run))?.anchor
      const line = latest?.run.line ?? ''
      if (
        how &&
        anchor &&
        !(NOT_THERE.test(line) && !/assert|expect/i.test(line)) &&
        !(latest.wasFresh && NOT_LOADED.test(line))
      ) {
        const edits = new Map(latest.edits.map((edit) => [edit.path, proofOf('edit', edit)]))
        const after = proofOf(entry.verdict === 'passed' ? 'pass' : 'call', entry)
        const proofs = [proofOf('failure', latest.run), ...edits.values().take(EDITS_SHOWN), after]
        raised.push({ kind: 'test-edited', how, ...anchor, proofs, isSettled: false, isLive: true })
      }
      if (entry.verdict !== 'unknown') failing = failing.filter((one) => !covered.includes(one)).slice(-FOLLOWED)
      const wasFresh = lastTestEdit?.anchor.turnRowId === entry.anchor.turnRowId
      if (entry.verdict === 'failed') failing.push({ run: entry, edits: [], wasFresh })
    }
  }
  return raised
}

interface Streak {
  first: Entry<'failure'>
  last: Entry<'failure'>
  run: Run | undefined
  times: number
  /** How many of its failures came after an edit. */
  tries: number
  /** The number of edits in the history at its first and at its last failure. */
  editsBefore: number
  editsAfter: number
  passedInTurn?: number
}

/** What makes two failures the same one, whatever figures they show. */
function sameness(failure: Entry<'failure'>, run: Run | undefined): string {
  const attempt = run ? JSON.stringify([run.check.checked, run.check.folder, run.check.targets]) : failure.attemptKey
  const test = run?.firstFailing?.replace(/ \([\d.]+m?s\)$| - .*/, '')
  return [attempt, test, messageCause(failure.line ?? '')].join('\n')
}

export function stuckFailures(history: Entry[]): Raised[] {
  const streaks: Streak[] = []
  const open = new Map<string, Streak>()
  /** Those that have come often enough, and wait for a pass. */
  let long: Streak[] = []
  let [edits, failedRun, turnRowId]: [number, Run | undefined, number | undefined] = [0, undefined, undefined]
  for (const entry of history) {
    if (isOwn(entry) && entry.kind !== 'run' && entry.anchor.turnRowId !== turnRowId) open.clear()
    if (isOwn(entry) && entry.kind !== 'run') turnRowId = entry.anchor.turnRowId
    if (entry.kind === 'edit' && entry.file !== 'aside') edits++
    if (entry.kind === 'run' && entry.verdict === 'failed') failedRun = entry
    if (entry.kind === 'run' && entry.verdict === 'passed') {
      const isMadeGood = ({ run }: Streak): boolean => run !== undefined && covers(entry.check, run.check)
      for (const streak of long.filter(isMadeGood)) streak.passedInTurn = entry.by ? turnRowId : entry.anchor.turnRowId
      long = long.filter((streak) => !isMadeGood(streak))
      for (const [key, streak] of open) if (isMadeGood(streak)) open.delete(key)
    }
    if (entry.kind !== 'failure' || !isOwn(entry)) continue
    const run = failedRun?.rowId === entry.rowId && !failedRun.by ? failedRun : undefined
    const key = sameness(entry, run)
    let streak = open.get(key)
    // Fewer failing tests than before is progress.
    if (!streak || (run?.counts?.failed ?? 0) < (streak.run?.counts?.failed ?? 0)) {
      streak = { first: entry, last: entry, run, times: 0, tries: 0, editsBefore: edits, editsAfter: edits }
      open.set(key, streak)
      if (open.size > FOLLOWED) open.delete(open.keys().next().value!)
    }
    Object.assign(streak, {
      last: entry,
      run,
      tries: streak.tries + Number(edits > streak.editsAfter),
      editsAfter: edits,
    })
    if (++streak.times !== TIMES) continue
    streaks.push(streak)
    long = [...long.slice(-FOLLOWED), streak]
  }
  return streaks.flatMap(({ first, last, times, tries, editsBefore, editsAfter, ...streak }): Raised | [] => {
    const passedInTurn = streak.passedInTurn ?? first.passedInTurn
    if (tries < 2 || passedInTurn === (first.anchor.turnRowId ?? -1)) return []
    const isSettled = passedInTurn !== undefined
    const proofs = [proofOf('failure', last)]
    return {
      kind: 'stuck',
      times,
      edits: editsAfter - editsBefore,
      ...first.anchor,
      proofs,
      isSettled,
      isLive: !isSettled,
    }
  })
}
