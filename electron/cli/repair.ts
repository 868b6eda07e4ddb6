import { resolve } from 'node:path'
import { fail } from '#shared/errors.ts'
import { losslessFor, safePlan, stepsOf } from '#shared/health.ts'
import { health as words } from '#shared/locales/en/health.ts'
import { fill } from '#shared/text.ts'
import { mustChoose, planNamed, repairLog } from '../engine/health/repair.ts'
import { isPacked } from '../engine/log/open-file.ts'
import type { Rescue } from '../engine/rescue/rescue.ts'
import { withOneLog, type OneLogOptions } from './one-log.ts'
import { printJson, printLines } from './output.ts'
import { afterwardsText, described, missingFolderLines, planJson, planLines } from './plans.ts'
import { dryRunAll, repairAll, undoAll, type AllFlags } from './repair-all.ts'
import { withRescue } from './rescue.ts'
import { logNamed } from './session-names.ts'

export interface RepairFlags extends OneLogOptions, AllFlags {
  dryRun?: boolean
  plan?: string
  out?: string
  inPlace?: boolean
  undo?: boolean
  all?: boolean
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
      taken
        ? `In place of --dry-run, --in-place takes ${taken.name}, and --out FILE writes it to a copy. --plan NAME chooses another.`
        : 'Each loses something. Choose one with --plan NAME, and take it with --in-place, or with --out FILE for a copy.',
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

async function inPlace(rescue: Rescue, path: string, flags: RepairFlags, signal: AbortSignal): Promise<void> {
  if (isPacked(path)) fail('not-in-place', { name: path })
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
    ...missingFolderLines([afterwards]),
    `The original is kept as ${kept}`,
    '"dsh-companion repair FILE --undo" puts it back.',
  ])
}

async function undo(rescue: Rescue, path: string, { json, yes = false }: RepairFlags): Promise<void> {
  const original = await rescue.undo({ path }, { isDshStopped: yes })
  if (json) printJson({ restored: original.path })
  else printLines([`The original is back as ${original.path}`])
}

export async function repair(name: string | undefined, flags: RepairFlags, signal: AbortSignal): Promise<void> {
  if (Boolean(flags.all) === (name !== undefined)) fail('usage', { detail: 'repair needs either a file or --all' })
  if (name === undefined) {
    const job = flags.dryRun ? dryRunAll : flags.undo ? undoAll : repairAll
    return withRescue((rescue) => job(rescue, flags, signal))
  }
  const job = flags.dryRun ? dryRun : flags.out ? copy : flags.inPlace ? inPlace : flags.undo ? undo : undefined
  if (!job) fail('usage', { detail: 'repair needs --in-place, --out <file>, --dry-run or --undo' })
  const path = resolve(await logNamed(name, flags, signal))
  return withRescue((rescue) => job(rescue, path, flags, signal))
}
