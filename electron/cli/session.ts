import { lstatSync } from 'node:fs'
import { basename } from 'node:path'
import { setFlagsFromString } from 'node:v8'
import { fail } from '#shared/errors.ts'
import { head } from '#shared/text.ts'
import { failToRead } from '../engine/log/bytes/byte-file.ts'
import { fileHolding } from '../engine/log/databases.ts'
import { reportFile } from '../engine/report/report-file.ts'
import { CALL_LIMIT, type Report } from '../engine/report/report.ts'
import type { ProcessSample } from '../engine/report/samples.ts'
import { withOneLog, type OneLogOptions } from './one-log.ts'
import { columns, parseLimit, plural, printJson, printLines } from './output.ts'

interface SessionOptions extends OneLogOptions {
  source: string
  limit?: string
  salvage?: boolean
}

const LINE_CHARS = 110

export async function reportSession(
  { source, limit, salvage = false, json, entry }: SessionOptions,
  signal: AbortSignal,
): Promise<void> {
  const calls = parseLimit(limit, { ...CALL_LIMIT, min: 0 })
  if (isLink(source)) fail('link', { name: basename(source) })
  // Parsed lines die young. V8 would give them up to 100 MB, in which one log is read no faster. Nor is there a
  // core to spare for collecting them.
  for (const flag of ['--semi-space-growth-factor=1', '--no-parallel-scavenge']) setFlagsFromString(flag)
  const report = await withOneLog(source, { json, entry }, signal, (log) =>
    reportFile(log, { limit: calls, salvage, signal }),
  )
  if (json) printJson(report)
  else printLines(summaryLines(report))
}

function isLink(path: string): boolean {
  try {
    return lstatSync(fileHolding(path)).isSymbolicLink()
  } catch (error) {
    failToRead(basename(path), error)
  }
}

function short(text: string): string {
  const line = text.replace(/\s+/g, ' ').trim()
  return line.length > LINE_CHARS ? `${head(line, LINE_CHARS)}…` : line
}

function statusOf({ kind, exitCode, signal, timeoutMs }: ProcessSample): string {
  if (timeoutMs !== undefined) return `timed out after ${timeoutMs} ms`
  return `${kind === 'shell-exited' ? 'shell ended, ' : ''}${signal ?? `exit ${exitCode}`}`
}

function section(title: string, lines: string[], omitted = 0): string[] {
  const heading = omitted > 0 ? `${title} (${omitted} earlier not shown)` : title
  return lines.length === 0 ? [] : ['', heading, ...lines.map((line) => `  ${line}`)]
}

function summaryLines(report: Report): string[] {
  const { source, counts, activity, completion, omissions } = report
  const noMatch =
    activity.searchesWithoutMatch > 0 ? ` (${activity.searchesWithoutMatch} only a search with no match)` : ''
  const failures = [
    plural(counts.failedTools, 'tool error'),
    plural(counts.processFailures, 'failed command') + noMatch,
    activity.callsWithoutResult > 0 && `${plural(activity.callsWithoutResult, 'call')} with no result`,
    activity.failedSubagents > 0 && plural(activity.failedSubagents, 'failed subagent'),
    activity.unendedWork > 0 && `${activity.unendedWork} in the background with no end logged`,
    activity.modelErrors > 0 && plural(activity.modelErrors, 'model error'),
    activity.retries > 0 && `${activity.retries} retried`,
  ]
  const lastTurn = activity.lastTurn === 'open' ? 'left open' : (activity.lastTurn ?? 'none')
  return [
    ...columns([
      ['Session', source.sessionId ?? 'unknown'],
      [
        'File',
        `${source.path} (${source.agent ?? `format ${source.version ?? 'unknown'}`}${report.complete ? '' : ', incomplete'})`,
      ],
      ['Work', `${plural(activity.turns, 'turn')}, ${plural(counts.toolCalls, 'call')}`],
      ['Last turn', lastTurn],
      ...(completion.error ? [['Ended on', short(completion.error.message)]] : []),
      ['Failures', failures.filter(Boolean).join(', ')],
    ]),
    ...section(
      'Tool errors',
      columns(report.errors.map(({ turn, name, summary }) => [`turn ${turn}`, name ?? '?', short(summary)])),
      omissions.errors,
    ),
    ...section(
      'Failed commands',
      report.processFailures.flatMap((failure) => {
        const { turn, command, tellingLine: line } = failure
        return [`turn ${turn}  ${statusOf(failure)}  ${short(command)}`, ...(line ? [`    ${short(line)}`] : [])]
      }),
      omissions.processFailures,
    ),
    ...section(
      'Findings',
      report.findings.map(({ code, message }) => `${code}: ${message}`),
    ),
    ...section('Warnings', report.warnings),
  ]
}
