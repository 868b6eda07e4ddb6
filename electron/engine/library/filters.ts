import type { SessionEntry } from '#shared/library.ts'
import { comparablePath } from '#shared/paths.ts'

/** No project means any. */
export function isInProject(entry: SessionEntry, project: string | undefined): boolean {
  return project === undefined || comparablePath(entry.project ?? '') === comparablePath(project)
}

/** What a filter offers. */
export function choicesOf(values: (string | undefined)[]): string[] {
  return [...new Set(values)].flatMap((value) => value || []).toSorted()
}
