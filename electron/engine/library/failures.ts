import type { Cause, FailureFilter, FailureGroup, FailureTable, Page, SessionOccurrence } from '#shared/library.ts'
import { withoutNulls } from '../sql.ts'
import type { Catalog } from './catalog.ts'
import { choicesOf, isInProject } from './filters.ts'
import type { IndexFile } from './index-file.ts'

const OCCURRENCES = 500
const SUBJECTS = 10

const FILTERED = `
  FROM failures
  WHERE (session IN (SELECT value FROM json_each(?1)) OR session || ' ' || row IN (SELECT value FROM json_each(?2)))
    AND (?4 IS NULL OR tool = ?4) AND (?5 IS NULL OR kind = ?5)
    AND (?6 IS NULL OR time >= ?6) AND (?7 IS NULL OR time < ?7)
    AND (?8 IS NULL OR instr(lower(concat_ws(' ', tool, cause, subject, tellingLine)), lower(?8)))
    AND (runningIn IS NULL OR runningIn NOT IN (SELECT value FROM json_each(?9)))`

/** Copies that went different ways are still one session. */
const SESSIONS = `count(DISTINCT coalesce(?3 ->> ('$.' || session), session))`

function valuesOf(catalog: Catalog, filter: FailureFilter): (string | number | undefined)[] {
  const { imports, project, tool, kind, from, to, text, atWork = [] } = filter
  const copies = catalog.counted(imports).filter(({ entry }) => isInProject(entry, project))
  const whole = copies.filter(({ share }) => share === 'all').map(({ id }) => id)
  const parted = copies.filter(({ share }) => share !== 'all')
  const rows = parted.flatMap(({ id, share }) => Array.from(share as Set<number>, (row) => `${id} ${row}`))
  const standsFor = Object.fromEntries(parted.map(({ id, fullest }) => [id, fullest.id]))
  const scope = [whole, rows, standsFor].map((value) => JSON.stringify(value))
  return [...scope, tool, kind, from, to, text?.trim() || undefined, JSON.stringify(atWork)]
}

/** The sessions and tasks whose logs have work that may still be running, by the ids that `atWork` takes. */
export function unendedIn(index: IndexFile): string[] {
  const sql = 'SELECT DISTINCT runningIn FROM failures WHERE runningIn IS NOT NULL'
  return index.all<{ runningIn: string }>(sql).map(({ runningIn }) => runningIn)
}

/** Every cause, the most frequent first. */
export function failureGroups(index: IndexFile, catalog: Catalog, filter: FailureFilter): FailureGroup[] {
  // Beside a lone max(), SQLite takes the bare columns from the row that has it: the latest occurrence.
  const groups = index.all<Omit<FailureGroup, 'subjects' | 'subjectCount'> & { subjects: string }>(
    `SELECT tool, kind, cause, count(*) AS count, ${SESSIONS} AS sessions, max(time) AS lastAt,
       sum(passedLater) AS passedLater, coalesce(nullif(subject, ''), tellingLine, '') AS example, tellingLine,
       json_group_array(DISTINCT subject) AS subjects, count(DISTINCT coalesce(tellingLine, '')) AS tellingLineCount
     ${FILTERED} GROUP BY tool, kind, cause ORDER BY count DESC, lastAt DESC`,
    ...valuesOf(catalog, filter),
  )
  return groups.map((group) => {
    const subjects = JSON.parse(group.subjects) as string[]
    return {
      ...withoutNulls(group),
      subjects: subjects.filter(Boolean).slice(0, SUBJECTS),
      subjectCount: subjects.length,
    }
  })
}

export function failureTable(
  index: IndexFile,
  catalog: Catalog,
  filter: FailureFilter,
  maxGroups: number,
): FailureTable {
  const groups = failureGroups(index, catalog, filter)
  const { sessions, tools } = index.get<{ sessions: string; tools: string }>(
    `SELECT json_group_array(DISTINCT session) AS sessions, json_group_array(DISTINCT tool) AS tools ${FILTERED}`,
    ...valuesOf(catalog, { imports: filter.imports }),
  )!
  return {
    groups: groups.slice(0, maxGroups),
    total: groups.length,
    projects: choicesOf((JSON.parse(sessions) as number[]).map((id) => catalog.projectOf(catalog.withId(id)!))),
    tools: choicesOf(JSON.parse(tools) as string[]),
  }
}

/** The latest occurrences of one cause. */
export function occurrencesOf(
  index: IndexFile,
  catalog: Catalog,
  filter: FailureFilter,
  cause: Cause,
): Page<SessionOccurrence> & { sessions: number } {
  const matching = `${FILTERED} AND tool = ?10 AND kind = ?11 AND cause = ?12`
  const values = [...valuesOf(catalog, filter), cause.tool, cause.kind, cause.cause]
  const counts = index.get<{ total: number; sessions: number }>(
    `SELECT count(*) AS total, ${SESSIONS} AS sessions ${matching}`,
    ...values,
  )!
  const rows = index.all<
    Omit<SessionOccurrence, 'key' | 'title' | 'passedLater' | 'afterTestEdit'> & {
      session: number
      passedLater: number
      afterTestEdit: number
    }
  >(
    `SELECT session, row AS rowId, turn, time, subject, tellingLine, detail, passedLater, afterTestEdit ${matching}
     ORDER BY time DESC LIMIT ${OCCURRENCES}`,
    ...values,
  )
  const items = rows.flatMap(({ session, passedLater, afterTestEdit, ...row }) => {
    const entry = catalog.withId(session)
    return entry
      ? {
          ...withoutNulls(row),
          passedLater: passedLater === 1,
          afterTestEdit: afterTestEdit === 1,
          key: entry.key,
          title: entry.title,
        }
      : []
  })
  return { ...counts, items }
}
