import { resolve } from 'node:path'
import { AppError, fail, inOneLine } from '#shared/errors.ts'
import {
  isLossless,
  losslessFor,
  safePlan,
  stepsOf,
  refusersOf,
  type Afterwards,
  type Repaired,
  type RepairRun,
  type Skipped,
} from '#shared/health.ts'
import { health as words } from '#shared/locales/en/health.ts'
import { verdict } from '#shared/locales/en/verdict.ts'
import { fill } from '#shared/text.ts'
import type { Dsh, Plan } from '#shared/verdict.ts'
import { mustChoose, planNamed, repairLog } from '../engine/health/repair.ts'
import { healthOf } from '../engine/library/health.ts'
import { zipContents } from '../engine/log/zip-logs.ts'
import type { Rescue } from '../engine/rescue/rescue.ts'
import { judgedByText } from './health.ts'
import { ask } from './library.ts'
import { withOneLog, type OneLogOptions } from './one-log.ts'
import { printJson, printLines } from './output.ts'
import { withRescue } from './rescue.ts'

export interface RepairFlags extends OneLogOptions {
  dryRun?: boolean
  plan?: string
  out?: string
  inPlace?: boolean
  undo?: boolean
  all?: boolean
  forUpgrade?: boolean
  yes?: boolean
}

function described(plan: Plan) {
  return {
    ...plan,
    title: verdict.plans[plan.name],
    loses: plan.loses.map((loss) => ({ ...loss, message: fill(verdict.losses[loss.kind], { ...loss }) })),
    changes: plan.changes.map((change) => ({ ...change, message: fill(verdict.changes[change.kind], { ...change }) })),
  }
}

function planLines(plan: Plan, dsh: Dsh | undefined): string[] {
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

function afterwardsText({ state, detail }: Afterwards): string {
  return words.afterwards[state] + (detail === undefined ? '' : ` ${fill(words.dshSaid, { detail })}`)
}

async function dryRun(rescue: Rescue, path: string, flags: RepairFlags, signal: AbortSignal): Promise<void> {
  const { dsh } = rescue.dshFor(path)
  const { plans, target } = flags.inPlace
    ? await rescue.repairsOf({ path }, signal)
    : await withOneLog(path, flags, signal, (source) => repairLog(source, { roots: rescue.roots, dsh, signal }))
  const chosen = flags.plan === undefined ? undefined : planNamed(plans, flags.plan)
  const taken = chosen ?? losslessFor(plans, dsh)
  if (flags.json) {
    const changes = taken ? described(taken).changes : []
    return printJson({ changes, out: null, target, steps: [], plans: plans.map(described) })
  }
  printLines(
    plans.length === 0 ? [words.noChanges] : (chosen ? [chosen] : plans).flatMap((plan) => planLines(plan, dsh)),
  )
  if (plans.length > 0)
    printLines([
      `Add --in-place, or --out FILE for a copy${taken && !chosen ? `, to take ${taken.name}` : ''}. --plan NAME chooses.`,
    ])
}

async function copy(rescue: Rescue, path: string, flags: RepairFlags, signal: AbortSignal): Promise<void> {
  const out = resolve(flags.out!)
  const { dsh } = rescue.dshFor(path)
  const done = await withOneLog(path, flags, signal, (source) =>
    repairLog(source, { roots: rescue.roots, out, plan: flags.plan, dsh, signal }),
  )
  const { plan, target } = done
  const steps = plan
    ? stepsOf(done).map((step) => fill(words.steps[step], { target, original: done.original, copy: out }))
    : []
  if (flags.json) return printJson({ ...planJson(plan), out: plan ? out : null, target, steps })
  if (!plan) return printLines(['The log itself needs no change, so no copy is written.'])
  printLines([
    ...planLines(plan, dsh),
    `Wrote ${out}. To put it in place${done.original === undefined ? '' : ', use --in-place instead, or'}:`,
    ...steps.map((step, index) => `  ${index + 1}. ${step}`),
  ])
}

function planJson(plan: Plan | undefined): object {
  const { name = null, loses = [], changes = [] } = plan ? described(plan) : {}
  return { plan: name, loses, changes }
}

async function inPlace(rescue: Rescue, path: string, flags: RepairFlags, signal: AbortSignal): Promise<void> {
  if (await zipContents({ path }, signal).catch(() => undefined)) fail('not-in-place', { name: path })
  const { dsh } = rescue.dshFor(path)
  const repairs = await rescue.repairsOf({ path }, signal)
  const { plans } = repairs
  if (plans.length === 0 && flags.plan === undefined)
    return flags.json
      ? printJson({ ...planJson(undefined), out: null, target: path, steps: [], kept: null })
      : printLines([words.noChanges])

  // Naming the one file is the choice to repair it for the current DSH, unless the user's is known to be older.
  const plan =
    flags.plan === undefined
      ? safePlan(plans, dsh, flags.forUpgrade ?? dsh === undefined)
      : planNamed(plans, flags.plan)
  if (typeof plan === 'string') mustChoose(path, plans, plan === 'lossy' ? 'no-lossless-plan' : 'plan-refused')
  const {
    target = null,
    kept,
    afterwards,
  } = await rescue.repair({ path, findings: [] }, repairs, plan, { isDshStopped: flags.yes ?? false }, signal)
  if (flags.json) return printJson({ ...planJson(plan), out: target, target, steps: [], kept, afterwards })
  printLines([
    ...planLines(plan, dsh),
    target === null ? `Set ${path} aside.` : `Repaired ${target}`,
    afterwardsText(afterwards),
    `The original is kept as ${kept}`,
    'The same command with --undo puts it back.',
  ])
}

async function undo(rescue: Rescue, path: string, { json, yes = false }: RepairFlags): Promise<void> {
  const original = await rescue.undo({ path }, { isDshStopped: yes })
  if (json) printJson({ restored: original.path })
  else printLines([`The original is back as ${original.path}`])
}

function whySkipped({ problem, reservation }: Skipped): string {
  return problem ? inOneLine(problem) : words.reservations[reservation]
}

function afterwardsLines(repaired: Repaired[]): string[] {
  const opened = repaired.filter(({ afterwards }) => afterwards.state === 'opens')
  const others = repaired.filter((one) => !opened.includes(one)).map(({ afterwards }) => afterwardsText(afterwards))
  return [...(opened.length > 0 ? [fill(words.run.opens, { opened: opened.length })] : []), ...new Set(others)]
}

async function all(rescue: Rescue, flags: RepairFlags, signal: AbortSignal): Promise<void> {
  const { json, yes = false, forUpgrade } = flags
  const files = rescue.judge(await ask(signal, flags, (library) => healthOf(library, signal)))
  const isShown = !json && process.stderr.isTTY
  const onProgress = ({ done, total }: RepairRun): void => {
    if (isShown) process.stderr.write(`${fill(words.run.running, { done, total })}\r`)
  }
  const { state, total, repaired, skipped } = await rescue.repairAll(
    files,
    { isDshStopped: yes, forUpgrade },
    signal,
    onProgress,
  )
  if (isShown) process.stderr.clearLine(0)
  const problems = skipped.flatMap(({ problem }) => problem ?? [])
  const common = problems.find(({ reason }) => reason === 'not-known-stopped' || reason === 'dsh-not-saying')
  if (common && repaired.length === 0) throw new AppError(common)
  if (state === 'cancelled') process.exitCode = 130
  // A plan that is the user's to choose is no failure.
  else if (problems.some(({ code }) => code !== 'REPAIR_DECLINED')) process.exitCode = 1
  if (json) {
    return printJson({
      repaired: repaired.map(({ path, target, plan, kept, afterwards }) => ({ path, target, plan, kept, afterwards })),
      skipped: skipped.map((one) => ({
        path: one.path,
        code: one.problem?.code ?? one.reservation,
        message: whySkipped(one),
      })),
    })
  }
  if (total === 0) return printLines(['There is nothing to repair.', judgedByText(rescue.dshFor())])
  printLines([
    ...repaired.map(({ target }) => `Repaired ${target}`),
    ...skipped.flatMap((one) => [`Left ${one.path}`, `  ${whySkipped(one)}`]),
    '',
    fill(words.run[state === 'cancelled' ? state : 'done'], { repaired: repaired.length, total }),
    ...afterwardsLines(repaired),
    judgedByText(rescue.dshFor()),
    ...(skipped.some(({ reservation }) => reservation === 'for-upgrade')
      ? ['If you run DSH 0.1.5 or later, or are about to, add --for-upgrade. DSH 0.1.0 may refuse a log after that.']
      : []),
    ...(repaired.length > 0 ? ['The originals are kept: "dsh-companion repair FILE --undo" puts one back.'] : []),
  ])
}

export function repair(file: string | undefined, flags: RepairFlags, signal: AbortSignal): Promise<void> {
  if (flags.all ? file !== undefined : file === undefined)
    fail('usage', { detail: 'repair needs either a file or --all' })
  const job = flags.dryRun ? dryRun : flags.out ? copy : flags.inPlace ? inPlace : flags.undo ? undo : undefined
  if (!job && !flags.all) fail('usage', { detail: 'repair needs --in-place, --out <file>, --dry-run or --undo' })
  return withRescue((rescue) => (job ? job(rescue, resolve(file!), flags, signal) : all(rescue, flags, signal)))
}
