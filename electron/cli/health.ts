import { basename, resolve } from 'node:path'
import { toProblem } from '#shared/errors.ts'
import { FINDINGS } from '#shared/findings.ts'
import { worstFileFirst, type FileHealth, type UsersDsh } from '#shared/health.ts'
import { isZipEntry } from '#shared/keys.ts'
import { isRefused, type HealthFinding } from '#shared/verdict.ts'
import { verdict } from '#shared/locales/en/verdict.ts'
import { findings as findingWords } from '#shared/locales/en/findings.ts'
import { health as words } from '#shared/locales/en/health.ts'
import { fill } from '#shared/text.ts'
import { healthOf } from '../engine/library/health.ts'
import { checkSource } from '../engine/health/check.ts'
import { passedOver, zipContents } from '../engine/log/zip-logs.ts'
import { foundHomes, isWithin, placesFrom, sessionsIn } from '../engine/places.ts'
import { ask } from './library.ts'
import { plural, printJson, printLines, printWarnings, type OutputOptions } from './output.ts'
import { withRescue } from './rescue.ts'

function sessionsFolders(): string[] {
  return foundHomes(placesFrom(process.env)).map(sessionsIn)
}

export function judgedByText({ dsh, knownBy }: UsersDsh): string {
  return fill(words.judgedBy[knownBy ?? 'unknown'], { dsh: verdict.dsh[dsh ?? 'current'] })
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
    const listed = known.find((file) => file.path === path && !isZipEntry(file.session?.key ?? ''))
    files.push(...(listed ? [listed] : await logsIn(path, options, signal)))
  }
  return files
}

export async function check(paths: string[], options: OutputOptions, signal: AbortSignal): Promise<void> {
  const found = await filesToCheck(
    paths.map((path) => resolve(path)),
    options,
    signal,
  )
  const { judged, own } = await withRescue((rescue) => ({
    judged: rescue.judge(found),
    own: rescue.dshFor(found[0]?.path),
  }))
  // Files that were named stay in the order given.
  const checked = paths.length === 0 ? judged.toSorted(worstFileFirst) : judged
  const files = checked.map(({ path, entry, findings }) => ({ path, entry, findings: findings.map(described) }))
  const refused = files.filter(({ findings }) => findings.some(isRefused))
  const unknown = files.filter(
    (file) => !refused.includes(file) && file.findings.some(({ effect }) => effect === 'unknown'),
  )
  if (refused.length > 0) process.exitCode = 1
  if (options.json) return printJson({ dsh: own.dsh ?? null, knownBy: own.knownBy ?? null, files })
  const doubt = unknown.length > 0 ? `, but this app cannot tell for ${unknown.length}` : ''
  const transcripts = checked.filter(
    ({ isTranscript, session }) => isTranscript ?? (session && 'agent' in session.origin),
  ).length
  const having = (effect: string): number => files.filter(({ findings }) => findings[0]?.effect === effect).length
  const counted = (key: 'stoppers' | 'upgrades', count: number): string[] =>
    count === 0 ? [] : [fill(words[`${key}_${count === 1 ? 'one' : 'other'}`], { count })]
  printLines([
    ...counted('stoppers', having('stops')).flatMap((line) => [line, '']),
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
    ...counted('upgrades', having('upgrade')),
    judgedByText(own),
    ...(refused.length === 0 ? [verdict.checked[own.dsh ?? 'current']] : []),
    ...(transcripts > 0
      ? [
          `DSH does not read other agents' transcripts (${transcripts} of these), so they were checked only for unreadable lines.`,
        ]
      : []),
    ...(refused.length + unknown.length + having('upgrade') > 0
      ? [
          '"dsh-companion repair FILE --dry-run" lists the ways to repair one, and "repair --all" takes the lossless ones.',
        ]
      : []),
  ])
}
