import { hash } from 'node:crypto'
import { basename, dirname, resolve } from 'node:path'
import type { Change } from '#shared/verdict.ts'
import { fields, integer, parseJson, string, timestamp, type Json } from '../../json.ts'
import { folderNameOf, generationOf, projectNameOf } from '../../log/formats/dsh/file-names.ts'
import { Log } from '../../log/log.ts'
import { isUnverified } from '../../log/model/findings.ts'
import { NEWEST_VERSION, shapesOf } from '../rules/events.ts'
import { headerOf, isAbsolute } from '../rules/header.ts'
import { fit, isCount, type Fitting } from '../rules/shape.ts'
import type { Notes } from './notes.ts'
import type { Survey } from './survey.ts'

/** DSH tells the model its folder at the start of a session, and a subagent who its parent is. */
const OPENING_LINES = 60
const TOLD_FOLDER =
  /(?:session workspace|Current working directory): \\"((?:[^"\\]|\\\\\\\\){1,1024})\\"|working directory is ([^\s"\\]{1,1024})\.[\s\\"]/g
const TOLD_PARENT = /Your parent agent id is \\"([\w.-]{1,200})\\"/
const PROJECT_FOLDER = /^--(.*)--$/

export async function headerIn(path: string): Promise<Log['session']['header']> {
  const log = await Log.open({ path }).catch(() => undefined)
  try {
    log?.recognise()
  } catch {
    // A neighbour that cannot be read is no evidence.
  } finally {
    log?.close()
  }
  return log?.session.header
}

function unescaped(name: string): string {
  return name.replace(/~([\dA-F]{4})/g, (_, unit: string) => String.fromCharCode(Number.parseInt(unit, 16)))
}

/** The format whose events these are. Formats 0 and 1 have the same ones. */
function versionOf({ lines }: Survey, opening: string[]): number {
  const types = new Set(lines.map(({ type }) => type))
  if (types.has('assistant/chunk')) return 0
  const isLatest = opening.some((line) => /"role":"tool"|"kind":"(?:system-prompt|runtime-context)"/.test(line))
  if (isLatest || [...types].some((type) => shapesOf(4).has(type) && !shapesOf(3).has(type))) return 4
  return types.has('system/message') ? 3 : types.has('assistant/message') ? 2 : NEWEST_VERSION
}

/** A project folder's name does not tell a slash from a hyphen, so a path that the log or a neighbour spells out is better. */
async function folderOf(path: string, opening: string[], neighbours: string[]): Promise<string | undefined> {
  const project = basename(resolve(path, '../..'))
  const told = opening
    .flatMap((line) =>
      Array.from(line.matchAll(TOLD_FOLDER), ([, quoted, bare]) => bare ?? quoted!.replaceAll('\\\\\\\\', '\\')),
    )
    .filter(isAbsolute)
  if (project === projectNameOf(undefined)) return undefined
  const [, name] = PROJECT_FOLDER.exec(project) ?? []
  if (name === undefined) return told[0] ?? dirname(resolve(path))
  const fits = (cwd: string | undefined): boolean => cwd !== undefined && projectNameOf(cwd) === project
  for (const neighbour of told.some(fits) ? [] : neighbours.slice(0, 5))
    told.push((await headerIn(neighbour))?.cwd ?? '')
  return told.find(fits) ?? `/${unescaped(name.replaceAll('-', '/'))}`
}

/** All that the file's place and its events say of a header. */
async function evidenceOf(log: Log, survey: Survey, path: string, neighbours: string[]): Promise<Json> {
  const { lines } = survey
  const dataAt = (position: number | undefined): Json =>
    fields(position === undefined ? undefined : fields(parseJson(log.line(position))).data)
  const last = (wanted: string): number | undefined => lines.findLast(({ type }) => type === wanted)?.position
  const ownFrom =
    lines.findLastIndex(({ type, position }) => type === 'session/end-seed' && dataAt(position).inherited === true) + 1
  const opening = lines.slice(0, OPENING_LINES).map(({ position }) => log.line(position))
  const named = generationOf(basename(path))
  const version =
    log.session.header?.version ?? (named !== undefined && named <= NEWEST_VERSION ? named : versionOf(survey, opening))
  const receipts = lines.filter(({ type }) => type === 'session-log-deepseek/delivery-accepted')
  const receiptFor = (isOwn: boolean): string | undefined =>
    string(
      dataAt(receipts.findLast(({ position }) => isOwn === position > (lines[ownFrom - 1]?.position ?? -1))?.position)
        .sessionId,
    )
  const isInPlace = named !== undefined && /^(?:--.*--|_no-cwd)$/.test(basename(resolve(path, '../..')))
  const id = isInPlace
    ? unescaped(basename(dirname(path)))
    : (receiptFor(true) ?? `session-rescued-${hash('sha1', opening.join()).slice(0, 12)}`)
  const own = lines.slice(ownFrom, ownFrom + OPENING_LINES)
  const parent =
    own.some(({ type }) => type === 'subagent/descriptor') && version >= 4
      ? own.map(({ position }) => TOLD_PARENT.exec(log.line(position))?.[1]).find(Boolean)
      : undefined
  return {
    type: 'session',
    version,
    id,
    createdAt: Math.floor(timestamp(log.events((own[0] ?? lines[0])?.position)[0]?.time) ?? log.file.stats.mtimeMs),
    cwd: await folderOf(path, opening, neighbours),
    parentSession: parent ?? receiptFor(false),
    ...(version >= 2 && { isSeeded: ownFrom > 0 }),
    origin: parent && 'subagent',
    delegationDepth: Number(parent !== undefined || survey.header?.record.origin === 'subagent'),
    agentPreset: string(dataAt(last('agent-preset/selected')).agentPreset),
  }
}

export function isToldParent(line: string): boolean {
  return TOLD_PARENT.test(line)
}

/** A header that DSH takes: the log's own as far as it is sound, and otherwise what the evidence suggests. */
export async function headerFor(
  log: Log,
  survey: Survey,
  path: string,
  neighbours: string[],
  changes: Notes<Change>,
): Promise<Json> {
  const { record: own, position } = survey.header ?? {}
  const isDoubted = isUnverified(log.session, position)
  const version = integer(own?.version)
  if (own && version !== undefined && !isDoubted && !headerOf(version).flawIn(own)) return own

  const evidence = await evidenceOf(log, survey, path, neighbours)
  const header: Record<string, unknown> = { ...own }
  const isWrong: Record<string, (value: unknown) => boolean> = {
    version: (value) => value !== evidence.version,
    id: (value) =>
      typeof value !== 'string' ||
      (isDoubted && generationOf(basename(path)) !== undefined && folderNameOf(value) !== basename(dirname(path))),
    createdAt: (value) => !isCount(value),
    delegationDepth: (value) => !isCount(value),
    isSeeded: (value) => typeof value !== 'boolean',
    cwd: (value) =>
      (value !== undefined && !isAbsolute(value)) ||
      (isDoubted && projectNameOf(string(value)) !== projectNameOf(string(evidence.cwd))),
  }
  changes.add({ kind: own ? 'check-header' : 'rebuild-header' })
  for (const [member, value] of Object.entries(evidence)) {
    if (value === undefined || (own && !isWrong[member]?.(own[member]))) continue
    header[member] = value
    if (member !== 'type')
      changes.add({ kind: 'assume', member, text: typeof value === 'string' ? value : JSON.stringify(value) })
  }
  const fitting: Fitting = { seq: 0, changes: [] }
  const fitted = fit(headerOf(header.version as number), header, '', fitting) as Json
  for (const change of fitting.changes) changes.add({ ...change, type: 'session', line: 1 })
  return fitted
}
