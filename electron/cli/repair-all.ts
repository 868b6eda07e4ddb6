import { AppError, inOneLine } from '#shared/errors.ts'
import type { JudgedFile, Repaired, RepairRun, Skipped } from '#shared/health.ts'
import { health as words } from '#shared/locales/en/health.ts'
import { fill } from '#shared/text.ts'
import { healthOf } from '../engine/library/health.ts'
import type { Rescue } from '../engine/rescue/rescue.ts'
import { judgedByText } from './health.ts'
import { ask } from './library.ts'
import { plural, printJson, printLines, type OutputOptions } from './output.ts'
import { afterwardsText, missingFolderLines, planJson, planLines } from './plans.ts'

export interface AllFlags extends OutputOptions {
  forUpgrade?: boolean
  yes?: boolean
}

async function filesOf(rescue: Rescue, { json }: AllFlags, signal: AbortSignal): Promise<JudgedFile[]> {
  return rescue.judge(await ask(signal, { json }, (library) => healthOf(library, signal)))
}

function whySkipped({ problem, reservation }: Skipped): string {
  return problem ? inOneLine(problem) : words.reservations[reservation]
}

function skippedJson(one: Skipped): object {
  return { path: one.path, code: one.problem?.code ?? one.reservation, message: whySkipped(one) }
}

/** Each reason is given once, under all the files that it holds for. */
function skippedLines(skipped: Skipped[], verb: string): string[] {
  return [...Map.groupBy(skipped, whySkipped)].flatMap(([why, files]) => [
    ...files.map(({ path }) => `${verb} ${path}`),
    `  ${why}`,
  ])
}

function adviceLines(skipped: Skipped[]): string[] {
  const has = (wanted: Skipped['reservation']): boolean => skipped.some(({ reservation }) => reservation === wanted)
  return [
    has('for-upgrade') &&
      'If you run DSH 0.1.5 or later, or are about to, add --for-upgrade. DSH 0.1.0 may refuse a log after that.',
    has('lossy') && '"dsh-companion repair FILE --dry-run" says what each plan for a file loses.',
  ].filter((line) => line !== false)
}

function afterwardsLines(repaired: Repaired[]): string[] {
  const opened = repaired.filter(({ afterwards }) => afterwards.state === 'opens')
  const others = repaired.filter((one) => !opened.includes(one)).map(({ afterwards }) => afterwardsText(afterwards))
  return [...(opened.length > 0 ? [fill(words.run.opens, { opened: opened.length })] : []), ...new Set(others)]
}

export async function dryRunAll(rescue: Rescue, flags: AllFlags, signal: AbortSignal): Promise<void> {
  const { taken, skipped } = await rescue.planAll(
    await filesOf(rescue, flags, signal),
    flags.forUpgrade ?? false,
    signal,
  )
  if (flags.json) {
    const planned = taken.map(({ path, plan }) => ({ path, ...planJson(plan) }))
    return printJson({ planned, skipped: skipped.map(skippedJson) })
  }
  printLines([
    ...taken.flatMap(({ path, plan }) => [`Would repair ${path}`, ...planLines(plan, rescue.dshFor(path).dsh)]),
    ...skippedLines(skipped, 'Would leave'),
    `Nothing was changed. Without --dry-run, ${plural(taken.length, 'log')} would be repaired.`,
    judgedByText(rescue.dshFor()),
    ...adviceLines(skipped),
  ])
}

export async function repairAll(rescue: Rescue, flags: AllFlags, signal: AbortSignal): Promise<void> {
  const { json, yes = false, forUpgrade } = flags
  const files = await filesOf(rescue, flags, signal)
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
      skipped: skipped.map(skippedJson),
    })
  }
  if (total === 0) return printLines(['There is nothing to repair.', judgedByText(rescue.dshFor())])
  printLines([
    ...repaired.map(({ target }) => `Repaired ${target}`),
    ...skippedLines(skipped, 'Left'),
    '',
    fill(words.run[state === 'cancelled' ? state : 'done'], { repaired: repaired.length, total }),
    ...afterwardsLines(repaired),
    ...missingFolderLines(repaired.map(({ afterwards }) => afterwards)),
    judgedByText(rescue.dshFor()),
    ...adviceLines(skipped),
    ...(repaired.length > 0 ? ['The originals are kept: "dsh-companion repair --all --undo" puts them back.'] : []),
  ])
}

export async function undoAll(rescue: Rescue, { json, yes = false }: AllFlags): Promise<void> {
  const { restored, left } = await rescue.undoAll(undefined, { isDshStopped: yes })
  const skipped = left.map(({ path, problem }) => ({ id: path, path, title: undefined, problem }))
  if (left.length > 0) process.exitCode = 1
  if (json) return printJson({ restored, skipped: skipped.map(skippedJson) })
  printLines([
    ...skippedLines(skipped, 'Left'),
    fill(words.run.undone, { restored: restored.length, total: restored.length + left.length }),
  ])
}
