import { isLossless, missingFoldersOf, refusersOf, type Afterwards } from '#shared/health.ts'
import { health as words } from '#shared/locales/en/health.ts'
import { verdict } from '#shared/locales/en/verdict.ts'
import { fill } from '#shared/text.ts'
import type { Dsh, Plan } from '#shared/verdict.ts'

/** A repair's plans and its outcome, as the commands print them. */

export function described(plan: Plan) {
  return {
    ...plan,
    title: verdict.plans[plan.name],
    loses: plan.loses.map((loss) => ({ ...loss, message: fill(verdict.losses[loss.kind], { ...loss }) })),
    changes: plan.changes.map((change) => ({ ...change, message: fill(verdict.changes[change.kind], { ...change }) })),
  }
}

export function planLines(plan: Plan, dsh: Dsh | undefined): string[] {
  const { name, title, loses, changes } = described(plan)
  const noted = (message: string, text: string | undefined): string[] => [
    `  - ${message}`,
    ...(text === undefined || message.includes(text) ? [] : [`      ${text}`]),
  ]
  return [
    `Changes (plan ${name}: ${title})${isLossless(plan) ? `. ${words.lossless}.` : ''}`,
    ...loses.flatMap((loss) => noted(fill(words.loses, { what: loss.message }), loss.text)),
    ...changes.flatMap((change) => noted(change.message, change.text)),
    ...refusersOf(plan, dsh).map((other) => `  ! ${fill(words.refusedBy, { dsh: verdict.dsh[other] })}`),
    '',
  ]
}

export function afterwardsText({ state, detail }: Afterwards): string {
  return words.afterwards[state] + (detail === undefined ? '' : ` ${fill(words.dshSaid, { detail })}`)
}

export function missingFolderLines(outcomes: Afterwards[]): string[] {
  return missingFoldersOf(outcomes).map((folder) => fill(words.missingFolder, { folder }))
}

export function planJson(plan: Plan | undefined): object {
  const { name = null, loses = [], changes = [] } = plan ? described(plan) : {}
  return { plan: name, loses, changes }
}
