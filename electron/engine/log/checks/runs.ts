import { COMMAND_FAILURES, type Outcome } from '#shared/outcomes.ts'
import type { Check, Intent } from './command.ts'
import { summaryOf, type Counts, type Summary } from './runners.ts'

/** How one check of a command ended. It is `unknown` where neither the status nor the output tells. */
export interface Run {
  check: Check
  verdict: 'passed' | 'failed' | 'unknown'
  counts: Counts | undefined
  firstFailing: string | undefined
}

/** A script's summary comes at its end, and few scripts have one. */
const SCRIPT_TAIL_CHARS = 2000

/** What a shell or a runner says when it has nothing to run. It says little else then. */
const NOT_STARTED =
  /: (?:command )?not found|Missing script|Could not read package\.json|\d deselected in |No module named '?(?:pytest|tox|nox)\b|\bcd: .*No such file|no tests ran|No test(?:s| files) found|No rule to make target/
const NOT_STARTED_CHARS = 1000

export function hasRun(outcome: Outcome): boolean {
  return outcome === 'ok' || outcome === 'no-match' || outcome === 'stopped' || COMMAND_FAILURES.includes(outcome)
}

/** The checks in a command that has ended. */
export function runsOf(intent: Intent, outcome: Outcome, output: string): Run[] {
  if (intent.checks.length === 0) return runsOfScript(intent, outcome, output)
  const summary = summaryOf(intent.showsOldLog ? '' : output)
  const saysItFailed = summary.hasSign || summary.verdicts.some(({ hasFailed }) => hasFailed)
  const ranNothing = !saysItFailed && !summary.counts?.passed && output.length < NOT_STARTED_CHARS
  if (ranNothing && outcome !== 'ok' && NOT_STARTED.test(output)) return []
  return intent.checks.map((check) => {
    const { counts, firstFailing } = check.checked === 'tests' ? summary : {}
    return { check, verdict: verdictOf(check, intent, outcome, summary), counts, firstFailing }
  })
}

/**
 * A script that is named like a check, and prints a runner's summary, has run tests. Any other could be fetching
 * the log of a run from elsewhere.
 */
function runsOfScript({ other, showsOldLog }: Intent, outcome: Outcome, output: string): Run[] {
  if (other !== 'likely' || showsOldLog || outcome === 'stopped') return []
  const { verdicts, counts, firstFailing } = summaryOf(output.slice(-SCRIPT_TAIL_CHARS))
  const last = verdicts.findLast(({ checked }) => checked === 'tests')
  if (!last || last.hasFailed === (outcome === 'ok')) return []
  const scope = { checked: last.checked, language: undefined, folder: '', targets: [] }
  const check = { ...scope, isScript: true, isMasked: false, isLast: true }
  return [{ check, verdict: last.hasFailed ? 'failed' : 'passed', counts, firstFailing }]
}

function verdictOf(check: Check, intent: Intent, outcome: Outcome, summary: Summary): Run['verdict'] {
  const { isMasked, isScript, isLast } = check
  if (outcome === 'ok' && !isMasked) {
    // A script can drop the status itself. Tests of a runner print failures too, but not as their last word.
    const isAlone = intent.checks.length === 1 && intent.other === undefined
    const last = summary.verdicts.findLast(({ checked }) => checked === check.checked)
    return isScript && isAlone && last?.hasFailed ? 'failed' : 'passed'
  }
  if (COMMAND_FAILURES.includes(outcome) && outcome !== 'timeout' && isLast && !isMasked)
    return sayTheyPassed(check, summary) ? 'unknown' : 'failed'
  return printedVerdict(check, intent, summary) ?? (outcome === 'timeout' && isLast ? 'failed' : 'unknown')
}

/** Tests can pass in a command that fails: for its coverage, for a linter that it runs next, or as a watcher is ended. */
function sayTheyPassed({ checked }: Check, { verdicts, hasSign, counts }: Summary): boolean {
  const hasFailure = hasSign || verdicts.some((verdict) => verdict.hasFailed && verdict.checked !== 'lint')
  return checked === 'tests' && !hasFailure && (counts?.passed ?? 0) > 0
}

function printedVerdict({ checked, language }: Check, intent: Intent, summary: Summary): Run['verdict'] | undefined {
  const own = summary.verdicts.filter((verdict) => verdict.checked === checked)
  if (own.length > 0)
    return (intent.repeats ? own.slice(-1) : own).some(({ hasFailed }) => hasFailed) ? 'failed' : 'passed'
  if (checked === 'tests' && summary.hasSign) return 'failed'
  // Tests that do not compile have failed, unless the errors belong to another check of the same command.
  const unowned = summary.verdicts.filter(
    (verdict) => !intent.checks.some((check) => check.checked === verdict.checked),
  )
  const last = unowned.at(-1)
  // Gradle says nothing of tests that pass.
  return last?.hasFailed ? 'failed' : last && language === 'jvm' ? 'passed' : undefined
}
