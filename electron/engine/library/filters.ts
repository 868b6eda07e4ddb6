import type { Dates, SessionEntry } from '#shared/library.ts'
import { comparablePath } from '#shared/paths.ts'

/** What a command is narrowed to. */
export interface Scope extends Dates {
  project?: string
}

/** Whether any of the session's time is in the dates. */
export function isInDates(
  { lastAt = 0, startedAt = lastAt }: SessionEntry,
  { from = -Infinity, to = Infinity }: Dates,
): boolean {
  return lastAt >= from && startedAt < to
}

export function isInScope(entry: SessionEntry, scope: Scope): boolean {
  return isInDates(entry, scope) && isInProject(entry, scope.project)
}

/** No project means any. */
export function isInProject(entry: SessionEntry, project: string | undefined): boolean {
  return project === undefined || comparablePath(entry.project ?? '') === comparablePath(project)
}

/** What a filter offers. */
export function choicesOf(values: (string | undefined)[]): string[] {
  return [...new Set(values)].flatMap((value) => value || []).toSorted()
}
