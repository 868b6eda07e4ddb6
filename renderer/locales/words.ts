import { t } from 'i18next'
import { inOneLine, type Problem } from '#shared/errors.ts'
import type { Finding } from '#shared/findings.ts'
import type { Change, Loss } from '#shared/verdict.ts'
import { decisions, endings, goalPhases, hitLabels, todoStates } from '#shared/locales/en.ts'
import type { Origin } from '#shared/origin.ts'
import { SEVERITY, type Outcome } from '#shared/outcomes.ts'
import { duration } from './format.ts'

/** The words for what the engine reports. Each state has a word, so that none is told by colour alone. */

/** For messages whose slots are only known when they are used. */
const translate = t as unknown as (key: string, values?: object) => string

export function problemText(problem: Problem): { message: string; fix: string } {
  const key = `errors.${problem.reason}`
  return {
    message: translate(`${key}.message`, { replace: problem }),
    fix: translate(`${key}.fix`, { replace: problem }),
  }
}

export function problemLine(problem: Problem): string {
  return inOneLine(problemText(problem))
}

/** The usual origins need no word. */
export function originText(origin: Origin): string | undefined {
  switch (origin.kind) {
    case 'live':
      return undefined
    case 'import':
      return t('session.imported')
    case 'loose':
      return t('imports.loose')
    case 'backup':
      return t('session.backup')
    case 'transcript':
      return origin.agent
    case 'task':
      return t(origin.machine === undefined ? 'session.task' : 'session.taskOn', origin)
  }
}

export function findingText(finding: Finding): { title: string; explanation: string } {
  const key = `findings.${finding.kind}`
  return { title: translate(`${key}.title`), explanation: translate(`${key}.explanation`, { replace: finding }) }
}

export function changeText(change: Change): string {
  return translate(`verdict.changes.${change.kind}`, { replace: change })
}

export function lossText(loss: Loss): string {
  return translate(`verdict.losses.${loss.kind}`, { replace: loss })
}

const OPEN_GROUPS = { endings, decisions, goalPhases, todoStates, hitLabels }

/** Plugins add values of their own, which are shown as they are. */
export function wordFor(group: keyof typeof OPEN_GROUPS, value: string): string {
  return Object.hasOwn(OPEN_GROUPS[group], value) ? translate(`${group}.${value}`) : value
}

export function outcomeText(outcome: Outcome, detail?: string): string {
  if (detail === undefined) return t(`outcomes.${outcome}`)
  if (outcome === 'exit') return t('exitCode', { code: detail })
  if (outcome === 'signal') return t('killedBy', { signal: detail })
  return outcome === 'timeout' ? t('timedOutAfter', { duration: duration(Number(detail)) }) : t(`outcomes.${outcome}`)
}

export function outcomeTone(outcome: Outcome): string {
  return SEVERITY[outcome]
}

export function endingTone(ending: string | undefined): string | undefined {
  if (ending === 'error') return 'failed'
  return ending === 'completed' || ending === 'aborted' || ending === 'forked' ? undefined : 'unsure'
}
