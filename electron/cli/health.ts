import { basename, resolve } from 'node:path'
import { fail, toProblem } from '#shared/errors.ts'
import { FINDINGS } from '#shared/findings.ts'
import { stepsOf, type FileHealth, type Repair } from '#shared/health.ts'
import { isRefused, type Change, type HealthFinding } from '#shared/verdict.ts'
import { verdict } from '#shared/locales/en/verdict.ts'
import { findings as findingWords } from '#shared/locales/en/findings.ts'
import { health as words } from '#shared/locales/en/health.ts'
import { fill } from '#shared/text.ts'
import { healthOf } from '../engine/library/health.ts'
import { repairLog } from '../engine/health/repair.ts'
import { checkSource } from '../engine/health/check.ts'
import { passedOver, zipContents } from '../engine/log/zip-logs.ts'
import { foundHomes, isWithin, placesFrom, sessionsIn } from '../engine/places.ts'
import { ask } from './library.ts'
import { withOneLog, type OneLogOptions } from './one-log.ts'
import { plural, printJson, printLines, printWarnings, type OutputOptions } from './output.ts'

function sessionsFolders(): string[] {
  return foundHomes(placesFrom(process.env)).map(sessionsIn)
}

function described({ kind, effect, problem, ...facts }: HealthFinding) {
  const { code } = FINDINGS[kind]
  const { title, explanation } = findingWords[kind]
  return { code, effect, message: `${problem?.message ?? `${title}.`} ${fill(explanation, facts)}`, ...facts }
}

/** `entry` is the log's path inside a ZIP. */
type Checked = FileHealth & { entry?: string; isTranscript?: boolean }

async function logsIn(path: string, options: OutputOptions, signal: AbortSignal): Promise<Checked[]> {
  const contents = await zipContents({ path }, signal).catch((error: unknown) => {
    // What is wrong with the ZIP itself comes out as the finding of the file.
    if (toProblem(error).code !== 'SESSION_SOURCE_INVALID') throw error
  })
  if (!contents) return [{ path, ...(await checkSource({ path }, signal)) }]
  printWarnings(passedOver(contents, basename(path)), options)
  const logs: Checked[] = []
  for (const log of contents.logs)
    logs.push({ path, entry: log.path, ...(await checkSource({ path, entry: log.index }, signal)) })
  return logs
}

async function filesToCheck(paths: string[], options: OutputOptions, signal: AbortSignal): Promise<Checked[]> {
  const needsHome = paths.length === 0 || paths.some((path) => sessionsFolders().some((root) => isWithin(path, root)))
  const known = needsHome ? await ask(signal, options, (library) => healthOf(library, signal)) : []
  if (paths.length === 0) return known.filter(({ session }) => session?.origin.kind !== 'import')
  const files: Checked[] = []
  for (const path of paths) {
    const listed = known.find((file) => file.path === path)
    files.push(...(listed ? [listed] : await logsIn(path, options, signal)))
  }
  return files
}

export async function check(paths: string[], options: OutputOptions, signal: AbortSignal): Promise<void> {
  const checked = await filesToCheck(
    paths.map((path) => resolve(path)),
    options,
    signal,
  )
  const files = checked.map(({ path, entry, findings }) => ({ path, entry, findings: findings.map(described) }))
  const refused = files.filter(({ findings }) => findings.some(isRefused))
  const unknown = files.filter(
    (file) => !refused.includes(file) && file.findings.some(({ effect }) => effect === 'unknown'),
  )
  if (refused.length > 0) process.exitCode = 1
  if (options.json) return printJson({ files })
  const doubt = unknown.length > 0 ? `, but this app cannot tell for ${unknown.length}` : ''
  const transcripts = checked.filter(
    ({ isTranscript, session }) => isTranscript ?? (session && 'agent' in session.origin),
  ).length
  printLines([
    ...files.flatMap(({ path, entry, findings }) =>
      findings.length === 0
        ? []
        : [
            entry === undefined ? path : `${path} --entry ${entry}`,
            ...findings.map(({ code, effect, message }) => `  ${code}, ${verdict.effects[effect]}: ${message}`),
            '',
          ],
    ),
    `${plural(files.length, 'file')} checked. DSH would refuse ${refused.length || 'none'}${doubt}.`,
    ...(transcripts > 0
      ? [
          `DSH does not read other agents' transcripts (${transcripts} of these), so they were checked only for unreadable lines.`,
        ]
      : []),
    ...(refused.length + unknown.length > 0
      ? ['"dsh-companion repair FILE --dry-run" says what a repair would change.']
      : []),
  ])
}

function changeText(change: Change): string {
  return fill(verdict.changes[change.kind], { ...change })
}

export async function repair(
  path: string,
  options: OneLogOptions & { out?: string; dryRun?: boolean },
  signal: AbortSignal,
): Promise<void> {
  const { json, dryRun } = options
  if (!dryRun && !options.out) fail('usage', { detail: 'repair needs --out <file> for the copy, or --dry-run' })
  const out = dryRun ? undefined : resolve(options.out!)
  const onPlan = ({ changes }: Repair): void => {
    if (json) return
    printLines(
      changes.length === 0
        ? ['The log itself needs no change, so no copy is written.']
        : ['Changes', ...changes.map((change) => `  - ${changeText(change)}`)],
    )
  }
  const done = await withOneLog(path, options, signal, (source) =>
    repairLog(source, { roots: sessionsFolders(), out, onPlan, signal }),
  )
  const copy = done.changes.length > 0 ? out : undefined
  const steps = copy === undefined ? [] : stepsOf(done).map((step) => fill(words.steps[step], { ...done, copy }))
  if (json) {
    const changes = done.changes.map((change) => ({ ...change, message: changeText(change) }))
    printJson({ changes, out: copy ?? null, target: done.target, steps })
  } else if (copy !== undefined) {
    printLines(['', `Wrote ${copy}. To put it in place:`, ...steps.map((step, index) => `  ${index + 1}. ${step}`)])
  }
}
