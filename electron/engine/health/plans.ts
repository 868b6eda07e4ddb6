import { open, type FileHandle } from 'node:fs/promises'
import { basename, dirname, join, resolve, sep } from 'node:path'
import { promisify } from 'node:util'
import { constants, zstdCompress } from 'node:zlib'
import { AppError, fail } from '#shared/errors.ts'
import { DSHS, opensIn, type Change, type Dsh, type HealthFinding, type Plan, type PlanName } from '#shared/verdict.ts'
import { string } from '../json.ts'
import { folderNameOf, logNameOf } from '../log/formats/dsh/file-names.ts'
import type { Log, LogSource } from '../log/log.ts'
import { Pacer } from '../log/pacer.ts'
import { isWithin, statsOf } from '../places.ts'
import { checkFile, checkLog, openToCheck, unreadable } from './check.ts'
import { folderFor, isSameFolder, layoutOf, type Layout } from './layout.ts'
import { draftsOf, type Draft } from './mend/drafts.ts'
import { headerFor, headerIn } from './mend/header.ts'
import { Notes } from './mend/notes.ts'
import { surveyOf } from './mend/survey.ts'

export interface PlanOptions {
  /** The `sessions` folder of each home. A log that is in none is meant for the first. */
  roots: string[]
  /** Whether the result is to be compressed. Without it, as the home's logs are. */
  compress?: boolean
  /** Whose plans come first. Without it, the current DSH's. */
  dsh?: Dsh
  /** Those of the roots that the caller has looked at. Looking again for each of many files would take longer than the repairs. */
  layouts?: Map<string, Layout>
  signal?: AbortSignal
}

export interface Plans {
  /** The best first. None means that the file needs no change. `set-aside` has no result: the file is only moved out. */
  plans: Plan[]
  /** The `sessions` folder that it is meant for, and whether the logs there are compressed. */
  home: string
  isCompressed: boolean
  /** The file, if it is in that folder. */
  original: string | undefined
  /** Where DSH looks for this session, and so where a result belongs. It need not be where the original is. */
  target: string
  /** When the file was last written, before it was read. */
  modifiedMs: number | undefined
}

const BATCH_CHARS = 1024 * 1024
const compressFrame = promisify(zstdCompress)
const AS_DSH_WRITES = { params: { [constants.ZSTD_c_checksumFlag]: 1 } }

interface Home {
  home: string
  layout: Layout
  original: string | undefined
}

async function homeOf(
  { path, entry }: LogSource,
  { roots, layouts }: PlanOptions,
  header?: Log['session']['header'],
): Promise<Home> {
  const file = resolve(path)
  // A log in the folder that its header names belongs to that home, which need not be this user's.
  const above = resolve(file, '../../..')
  const isInPlace = entry === undefined && dirname(file) === folderFor(above, header?.id ?? '', header?.cwd)
  const home = isInPlace ? above : (roots.find((folder) => isWithin(file, folder)) ?? roots[0]!)
  return {
    home,
    layout: layouts?.get(home) ?? (await layoutOf(home)),
    original: entry === undefined && isWithin(file, home) ? file : undefined,
  }
}

function setAside(isCopy: boolean): Plan {
  return {
    name: 'set-aside',
    loses: [{ kind: isCopy ? 'copy' : 'session' }],
    changes: [],
    acceptedBy: [...DSHS],
    isForUpgrade: false,
  }
}

/** Whether the home has this session in its right place without this file. */
async function hasTwin({ home, layout, original }: Home, id: string, target: string): Promise<boolean> {
  if (original !== target && layout.logs.has(target)) return true
  const folderName = folderNameOf(id)
  for (const path of layout.logs) {
    if (basename(dirname(path)) !== folderName || dirname(path) === dirname(original!)) continue
    const header = await headerIn(path)
    if (header?.id === id && dirname(path) === folderFor(home, id, header.cwd)) return true
  }
  return false
}

function framingChanges({ reading }: Log, findings: HealthFinding[], compress: boolean): Change[] {
  const has = (...kinds: HealthFinding['kind'][]): boolean => findings.some(({ kind }) => kinds.includes(kind))
  const kinds: (Change['kind'] | false)[] = [
    (reading.encoding === 'jsonl.zstd') !== compress
      ? compress
        ? 'compress'
        : 'decompress'
      : has('frame-bounds')
        ? 'reframe'
        : has('not-compressed', 'not-plain') && 'rename',
    has('version-mismatch') && 'rename',
    has('byte-order-mark') && 'drop-mark',
  ]
  return [...new Set(kinds)].flatMap((kind) => (kind ? [{ kind }] : []))
}

interface Prospect extends Omit<Plans, 'plans'> {
  compress: boolean
  drafts: AsyncIterable<Draft> | Draft[]
  /** Offered before the others, after them, or only if there is no other. */
  aside?: { plan: Plan; rank: 'first' | 'last' | 'only' }
}

async function prospectOf(log: Log, source: LogSource, options: PlanOptions): Promise<Omit<Prospect, 'modifiedMs'>> {
  const findings = checkLog(log)
  const { name } = log.reading
  if (!log.format.allows.repair || findings.some(({ kind }) => kind === 'newer-version')) fail('other-writer', { name })
  const place = await homeOf(source, options, log.session.header)
  const { home, layout, original } = place
  const { isCompressed } = layout
  const compress = options.compress ?? isCompressed

  const pacer = new Pacer(options.signal)
  const survey = await surveyOf(log, pacer)
  if (!survey.header && survey.lines.length === 0) fail('would-invent', { name: 'no-header' })
  const changes = new Notes<Change>()
  const project = resolve(source.path, '../..') + sep
  const neighbours = [...layout.logs].filter((path) => path !== original && path.startsWith(project))
  const header = await headerFor(log, survey, source.path, neighbours, changes)
  const id = header.id as string
  const folder = folderFor(home, id, string(header.cwd))
  const isReached = original !== undefined && (layout.logs.has(original) || layout.findings.has(original))
  const isMisplaced = isReached && !isSameFolder(dirname(original), folder)
  const target = join(
    isReached && !isMisplaced ? dirname(original) : folder,
    logNameOf(header.version as number, isCompressed),
  )
  const isCopy = isReached && (await hasTwin(place, id, target))

  const outer = [...framingChanges(log, findings, compress), ...changes.all]
  if (isMisplaced && !isCopy) outer.unshift({ kind: 'move', text: folder })
  const stops =
    isMisplaced ||
    layout.findings.has(original!) ||
    findings.some(({ effects }) => Object.values(effects).includes('stops'))
  const rank = isCopy ? 'first' : stops ? 'last' : 'only'
  const aside =
    isReached && (rank !== 'only' || !opensIn(findings, 'current'))
      ? ({ plan: setAside(isCopy), rank } as const)
      : undefined
  return {
    home,
    isCompressed,
    original,
    target,
    compress,
    aside,
    drafts: draftsOf({ log, survey, header, findings, outer }, pacer),
  }
}

/** A file that is no log that we can mend can still be taken out of DSH's way. */
async function prospectOfOther(
  source: LogSource,
  options: PlanOptions,
  error: unknown,
): Promise<Omit<Prospect, 'modifiedMs'>> {
  if (!(error instanceof AppError) || !statsOf(source.path)) throw error
  const { home, layout, original } = await homeOf(source, options)
  if (original === undefined) throw error
  const { code, reason } = error.problem
  const mayBeSound = code === 'SESSION_LIMIT' || reason === 'other-writer'
  const stops =
    layout.findings.has(original) ||
    Object.values((await unreadable(original, error.problem)).effects).includes('stops')
  if (!(layout.logs.has(original) || layout.findings.has(original)) || (mayBeSound && !stops)) throw error
  const { isCompressed } = layout
  return {
    home,
    isCompressed,
    original,
    target: original,
    compress: isCompressed,
    drafts: [],
    aside: { plan: setAside(false), rank: 'only' },
  }
}

async function withProspect<T>(
  source: LogSource,
  options: PlanOptions,
  then: (prospect: Prospect) => Promise<T>,
): Promise<T> {
  const { signal } = options
  const modifiedMs = statsOf(source.path)?.mtimeMs
  let log: Log | undefined
  try {
    const prospect = await (async () => {
      // The copy must not lose a line that is only too long for us.
      log = await openToCheck(source, { signal, strict: true })
      await log.read({ signal, settled: true })
      return prospectOf(log, source, options)
    })().catch((error: unknown) => prospectOfOther(source, options, error))
    return await then({ ...prospect, modifiedMs })
  } finally {
    log?.close()
  }
}

/** Works out the ways back for a file, which is only read. Where there is none, it fails with the reason. */
export function listPlans(source: LogSource, options: PlanOptions): Promise<Plans> {
  const { dsh = 'current' } = options
  return withProspect(source, options, async ({ drafts, aside, compress: _compress, ...place }) => {
    const rankOf = ({ acceptedBy, isForUpgrade }: Plan): number =>
      acceptedBy.includes(dsh) ? Number(isForUpgrade && dsh === 'old') : 2
    const plans = (await Array.fromAsync(drafts, ({ plan }) => plan)).toSorted((a, b) => rankOf(a) - rankOf(b))
    if (aside?.rank === 'first') plans.unshift(aside.plan)
    else if (aside && (aside.rank === 'last' || plans.length === 0)) plans.push(aside.plan)
    return { ...place, plans }
  })
}

/**
 * Writes one plan's result to `draft`, flushes it, and reads it back. `draft` must be new, and end in `.zstd` only if the
 * result is compressed. The caller removes it after a failure. Given the `modifiedMs` of the listing, it fails if the file
 * has changed since.
 */
export function writePlan(
  source: LogSource,
  planName: PlanName,
  draft: string,
  options: PlanOptions & Partial<Pick<Plans, 'modifiedMs'>>,
): Promise<Plan> {
  const { signal } = options
  const name = basename(source.path)
  return withProspect(source, options, async ({ drafts, compress, modifiedMs }) => {
    for await (const { plan, lines } of drafts) {
      if (plan.name !== planName) continue
      const file = await open(draft, 'wx', 0o600)
      await writeLines(file, lines(), compress, signal).finally(() => file.close())
      if (statsOf(source.path)?.mtimeMs !== (options.modifiedMs ?? modifiedMs)) break
      const left = (await checkFile(draft, signal)).find((finding) =>
        plan.acceptedBy.some((dsh) => !opensIn([finding], dsh)),
      )
      if (left) fail('unexpected', { detail: `the copy of ${name} still has the fault ${left.kind}` })
      return plan
    }
    fail('repair-overtaken', { name })
  })
}

async function writeLines(
  file: FileHandle,
  lines: Iterable<string>,
  compress: boolean,
  signal?: AbortSignal,
): Promise<void> {
  const write = async (text: string): Promise<void> =>
    file.appendFile(compress ? await compressFrame(text, AS_DSH_WRITES) : text)
  let batch = ''
  // The header is a frame of its own.
  let batchChars = 1
  for (const line of lines) {
    batch += `${line}\n`
    if (batch.length < batchChars) continue
    await write(batch)
    signal?.throwIfAborted()
    batch = ''
    batchChars = BATCH_CHARS
  }
  if (batch !== '') await write(batch)
  await file.sync()
}
