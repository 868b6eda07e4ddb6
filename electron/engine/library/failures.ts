import type { Cause, FailureFilter, FailureGroup, FailureTable, Page, SessionOccurrence } from '#shared/library.ts'
import { withoutNulls } from '../sql.ts'
import type { Catalog } from './catalog.ts'
import type { IndexFile } from './index-file.ts'

const OCCURRENCES = 500

const FILTERED = `
  FROM failures
  WHERE (?1 OR NOT imported) AND (?2 IS NULL OR project = ?2) AND (?3 IS NULL OR tool = ?3) AND (?4 IS NULL OR kind = ?4)
    AND (?5 IS NULL OR time >= ?5) AND (?6 IS NULL OR time < ?6)
    AND (?7 IS NULL OR instr(lower(concat_ws(' ', tool, cause, subject, tellingLine)), lower(?7)))
    AND (runningIn IS NULL OR runningIn NOT IN (SELECT value FROM json_each(?8)))`

function valuesOf({
  imports,
  project,
  tool,
  kind,
  from,
  to,
  text,
  atWork = [],
}: FailureFilter): (string | number | undefined)[] {
  return [Number(imports), project, tool, kind, from, to, text?.trim() || undefined, JSON.stringify(atWork)]
}

/** Every cause, the most frequent first. */
export function failureGroups(index: IndexFile, filter: FailureFilter): FailureGroup[] {
  // Beside a lone max(), SQLite takes the bare columns from the row that has it: the latest occurrence.
  const groups = index.all<FailureGroup>(
    `SELECT tool, kind, cause, count(*) AS count, count(DISTINCT session) AS sessions, max(time) AS lastAt,
       sum(passedLater) AS passedLater, coalesce(nullif(subject, ''), tellingLine, '') AS example, tellingLine
     ${FILTERED} GROUP BY tool, kind, cause ORDER BY count DESC, lastAt DESC`,
    ...valuesOf(filter),
  )
  return groups.map(withoutNulls)
}

export function failureTable(index: IndexFile, filter: FailureFilter, maxGroups: number): FailureTable {
  const groups = failureGroups(index, filter)
  const choices = (column: 'project' | 'tool'): string[] =>
    index
      .all<{ value: string }>(
        `SELECT DISTINCT ${column} AS value FROM failures WHERE (? OR NOT imported) AND value != '' ORDER BY 1`,
        Number(filter.imports),
      )
      .map(({ value }) => value)
  return {
    groups: groups.slice(0, maxGroups),
    total: groups.length,
    projects: choices('project'),
    tools: choices('tool'),
  }
}

/** The latest occurrences of one cause. */
export function occurrencesOf(
  index: IndexFile,
  catalog: Catalog,
  filter: FailureFilter,
  cause: Cause,
): Page<SessionOccurrence> & { sessions: number } {
  const matching = `${FILTERED} AND tool = ?9 AND kind = ?10 AND cause = ?11`
  const values = [...valuesOf(filter), cause.tool, cause.kind, cause.cause]
  const counts = index.get<{ total: number; sessions: number }>(
    `SELECT count(*) AS total, count(DISTINCT session) AS sessions ${matching}`,
    ...values,
  )!
  const rows = index.all<
    Omit<SessionOccurrence, 'key' | 'title' | 'passedLater'> & { session: number; passedLater: number }
  >(
    `SELECT session, row AS rowId, turn, time, subject, tellingLine, detail, passedLater ${matching}
     ORDER BY time DESC LIMIT ${OCCURRENCES}`,
    ...values,
  )
  const items = rows.flatMap(({ session, passedLater, ...row }) => {
    const entry = catalog.withId(session)
    return entry ? { ...withoutNulls(row), passedLater: passedLater === 1, key: entry.key, title: entry.title } : []
  })
  return { ...counts, items }
}
