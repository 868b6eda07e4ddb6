import type { Anchor, CacheCause, Proof } from '#shared/concerns.ts'
import type { Row } from '#shared/rows.ts'
import type { DiffLine } from '#shared/session.ts'
import { markedHead } from '#shared/text.ts'
import { fields, string } from '../../json.ts'
import { formatOf } from '../../log/formats/formats.ts'
import type { Excerpt } from '../../log/log.ts'
import type { Break } from '../../log/model/cache.ts'
import { previewOf } from '../../log/model/session.ts'
import { ownText } from '../texts.ts'
import type { Raised } from './evidence.ts'

const UNEXPLAINED_MISSES = 3
const DIFF_LINES = 6
const LINE_CHARS = 200
/** How much of a long line is shown before the place where it differs. */
const LEAD_CHARS = 60

/** The lines from the first that differs to the last. The cache is lost from the first, whatever follows. */
export function firstDifference(before: string, after: string): DiffLine[] {
  const [old, now] = [before.split('\n'), after.split('\n')]
  let start = 0
  while (start < old.length && old[start] === now[start]) start++
  while (Math.min(old.length, now.length) > start && old.at(-1) === now.at(-1))
    [old, now].forEach((lines) => lines.pop())
  const [a = '', b = ''] = [old[start], now[start]]
  let column = 0
  while (column < a.length && a[column] === b[column]) column++
  const shown = (sign: '-' | '+', lines: string[]): DiffLine[] => [
    ...lines.slice(start, start + DIFF_LINES).map((line, at) => {
      const isCut = at === 0 && column > LINE_CHARS - LEAD_CHARS
      return { sign, text: markedHead(isCut ? `…${line.slice(column - LEAD_CHARS)}` : line, LINE_CHARS).toWellFormed() }
    }),
    ...(lines.length > start + DIFF_LINES ? [{ sign: 'gap', text: '' } as const] : []),
  ]
  return [...shown('-', old), ...shown('+', now)]
}

/** Each tool's definition, by its name, in their order. */
function toolsAt(log: Excerpt, position: number | undefined): Map<string, string> {
  const tools = log.bodies(position).find((body) => body.kind === 'request')?.tools ?? []
  return new Map(tools.map((tool) => [string(fields(tool).name) ?? '', JSON.stringify(tool)]))
}

function changedTools(log: Excerpt, { before, after }: Break): string | undefined {
  if (before.headerPosition === after.headerPosition) return undefined
  const [old, now] = [toolsAt(log, before.headerPosition), toolsAt(log, after.headerPosition)]
  const names = [...new Set([...now.keys(), ...old.keys()])]
    .filter((name) => old.get(name) !== now.get(name))
    .map((name) => `${!old.has(name) ? '+' : !now.has(name) ? '−' : ''}${name}`)
  const order = [...old.keys()]
  return names.length > 0 ? previewOf(names.join(', ')) : now.keys().find((name, at) => name !== order[at])
}

function findCause(log: Excerpt, miss: Break): CacheCause {
  const { before, after } = miss
  // Each model has a cache of its own, so nothing else matters then.
  if (before.model !== after.model || before.provider !== after.provider) {
    const name = before.model === after.model ? 'provider' : 'model'
    return { changed: 'model', names: previewOf(`${before[name] ?? '?'} → ${after[name] ?? '?'}`) }
  }
  if (before.systemRowId !== after.systemRowId) {
    const textOf = (rowId = -1): string => (log.session.rows[rowId] ? ownText(log, log.session.rows[rowId]) : '')
    const diff = firstDifference(textOf(before.systemRowId), textOf(after.systemRowId))
    if (diff.length > 0) return { changed: 'system-prompt', diff }
  }
  const names = changedTools(log, miss)
  return names === undefined ? { changed: miss.wasRewritten ? 'message' : 'nothing' } : { changed: 'tools', names }
}

/** One concern for a turn, since what breaks the cache once usually breaks it at every request. */
export function cacheBreaks(log: Excerpt, isOwn: (row: Row) => boolean, anchorOf: (row: Row) => Anchor): Raised[] {
  const { cache, requests, rows } = log.session
  const isBreak = (miss: Break): boolean => !miss.isAfterPause || findCause(log, miss).changed !== 'nothing'
  const placed = cache.breaks.flatMap((miss) => {
    // An answer that has only calls has no row until the first of them is logged.
    const row = rows[requests.spans[miss.span]!.rowId]
    return row && isOwn(row) && cache.reporting.has(miss.miss.provider) && isBreak(miss)
      ? { miss, ...anchorOf(row) }
      : []
  })
  const showsPrefix = formatOf(log.session).allows.modelView
  return [...Map.groupBy(placed, ({ turnRowId }) => turnRowId).values()].flatMap((all): Raised | [] => {
    const { miss, ...anchor } = all[0]!
    const cause = findCause(log, miss)
    // Where the log leaves out what the model was given, one miss may well be a restart or the user's own doing.
    if (cause.changed === 'nothing' && !showsPrefix && all.length < UNEXPLAINED_MISSES) return []
    const rowId = (cause.changed === 'system-prompt' ? miss.after.systemRowId : undefined) ?? anchor.rowId
    const proofs: Proof[] = [{ role: 'request', rowId, text: '' }]
    const isLive = all.at(-1)!.miss.span === cache.latestSpan
    const misses = all.map((one) => one.miss.miss)
    return { kind: 'cache-break', cause, misses, ...anchor, time: miss.miss.time, proofs, isSettled: false, isLive }
  })
}
