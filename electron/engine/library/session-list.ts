import type { ListItem, ListQuery, SessionEntry, SessionFilter, State, TableQuery } from '#shared/library.ts'
import { comparablePath } from '#shared/paths.ts'
import type { Catalog } from './catalog.ts'
import { identityOf } from './copies.ts'
import { newestFirst } from './family.ts'
import { isInDates } from './filters.ts'

const IS: Record<State, (entry: SessionEntry) => boolean> = {
  failures: ({ failures }) => failures > 0,
  concerns: ({ concerns = 0 }) => concerns > 0,
  interrupted: ({ interrupted }) => interrupted,
  damaged: ({ findings, problem }) => findings.length > 0 || problem !== undefined,
}

function matches(entry: SessionEntry, { states, ending, ...dates }: SessionFilter): boolean {
  return (
    isInDates(entry, dates) &&
    (ending === undefined || entry.ending === ending) &&
    states.every((state) => IS[state](entry))
  )
}

function isFiltering({ states, ending, from, to }: SessionFilter): boolean {
  return states.length > 0 || [ending, from, to].some((value) => value !== undefined)
}

/**
 * The list as it is shown: projects, their sessions, and under each session those that descend from it. Subagents
 * are folded, unless a filter picked them. A parent is shown for the sake of a child that matches.
 */
export function listItems(catalog: Catalog, { filter, folds, selected }: ListQuery): ListItem[] {
  const { roots, parents, children } = catalog.family
  const filtering = isFiltering(filter)
  const withAncestors = (keys: string[]): Set<string> => {
    const all = new Set(keys)
    for (const key of all) all.add(parents.get(key)?.key ?? key)
    return all
  }
  const matching = filtering ? catalog.entries().filter((entry) => matches(entry, filter)) : []
  const picked = withAncestors(matching.map(({ key }) => key))
  const isShown = ({ key }: SessionEntry): boolean => !filtering || picked.has(key)
  const toSelected = withAncestors(selected === undefined ? [] : [selected])

  const items: ListItem[] = []
  // A chain of forks can be longer than the stack is deep.
  const addTree = (root: SessionEntry): void => {
    const waiting = [{ entry: root, depth: 0 }]
    for (let next; (next = waiting.pop());) {
      const { entry, depth } = next
      items.push({ kind: 'session', id: entry.key, depth, entry, orphan: depth === 0 && entry.parentId !== undefined })
      const { subagent = [], other = [] } = Object.groupBy(
        (children.get(entry.key) ?? []).filter(isShown),
        ({ kind }) => (kind === 'subagent' ? kind : 'other'),
      )
      const id = `subagents ${entry.key}`
      const open = folds[id] ?? (filtering || subagent.some(({ key }) => toSelected.has(key)))
      if (subagent.length > 0) {
        const distinct = catalog.distinct(subagent)
        const failures = distinct.reduce((sum, child) => sum + child.failures, 0)
        const concerns = distinct.reduce((sum, child) => sum + (child.concerns ?? 0), 0)
        items.push({ kind: 'subagents', id, depth: depth + 1, sessions: distinct.length, failures, concerns, open })
      }
      for (const child of [...(open ? subagent : []), ...other].toReversed())
        waiting.push({ entry: child, depth: depth + 1 })
    }
  }

  const groups = Map.groupBy(roots.filter(isShown), ({ origin, project = '' }) =>
    origin.kind === 'import' ? 'imports' : `project ${comparablePath(project)}`,
  )
  const importsLast = [...groups].toSorted(([a], [b]) => Number(a === 'imports') - Number(b === 'imports'))
  for (const [id, sessions] of importsLast) {
    const open = folds[id] ?? true
    const imports = id === 'imports'
    items.push({
      kind: 'project',
      id,
      project: imports ? undefined : catalog.projectOf(sessions[0]!),
      imports,
      sessions: new Set(sessions.map(identityOf)).size,
      open,
    })
    if (open) for (const entry of sessions) addTree(entry)
  }
  return items
}

export function tableRows(
  entries: SessionEntry[],
  { filter, sortBy, descending }: TableQuery & { sortBy: Exclude<TableQuery['sortBy'], 'cost'> },
): SessionEntry[] {
  const direction = descending ? -1 : 1
  return entries
    .filter((entry) => matches(entry, filter))
    .toSorted((a, b) => direction * ((a[sortBy] ?? 0) - (b[sortBy] ?? 0)) || newestFirst(a, b))
}
