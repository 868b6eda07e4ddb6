import type { ListItem, ListQuery, SessionEntry, SessionFilter, State, TableQuery } from '#shared/library.ts'
import { newestFirst, type Family } from './catalog.ts'

const IS: Record<State, (entry: SessionEntry) => boolean> = {
  failures: ({ failures }) => failures > 0,
  interrupted: ({ interrupted }) => interrupted,
  damaged: ({ findings, problem }) => findings.length > 0 || problem !== undefined,
}

function matches(entry: SessionEntry, { states, ending, from = -Infinity, to = Infinity }: SessionFilter): boolean {
  const { lastAt = 0, startedAt = lastAt } = entry
  const isInDates = lastAt >= from && startedAt < to
  return isInDates && (ending === undefined || entry.ending === ending) && states.every((state) => IS[state](entry))
}

function isFiltering({ states, ending, from, to }: SessionFilter): boolean {
  return states.length > 0 || [ending, from, to].some((value) => value !== undefined)
}

/**
 * The list as it is shown: projects, their sessions, and under each session those that descend from it. Subagents
 * are folded, unless a filter picked them. A parent is shown for the sake of a child that matches.
 */
export function listItems({ roots, parents, children }: Family, { filter, toggled, selected }: ListQuery): ListItem[] {
  const filtering = isFiltering(filter)
  const turned = new Set(toggled)
  const childrenOf = ({ key }: SessionEntry): SessionEntry[] => children.get(key) ?? []
  const isShown = (entry: SessionEntry): boolean =>
    !filtering || matches(entry, filter) || childrenOf(entry).some(isShown)
  const toSelected = new Set<string>()
  for (let key = selected; key !== undefined; key = parents.get(key)?.key) toSelected.add(key)

  const items: ListItem[] = []
  const addSession = (entry: SessionEntry, depth: number): void => {
    items.push({ kind: 'session', id: entry.key, depth, entry, orphan: depth === 0 && entry.parentId !== undefined })
    const { subagent = [], other = [] } = Object.groupBy(childrenOf(entry).filter(isShown), ({ kind }) =>
      kind === 'subagent' ? kind : 'other',
    )
    if (subagent.length > 0) {
      const id = `subagents ${entry.key}`
      const open = (filtering || subagent.some(({ key }) => toSelected.has(key))) !== turned.has(id)
      const failures = subagent.reduce((sum, child) => sum + child.failures, 0)
      items.push({ kind: 'subagents', id, depth: depth + 1, sessions: subagent.length, failures, open })
      if (open) for (const child of subagent) addSession(child, depth + 1)
    }
    for (const child of other) addSession(child, depth + 1)
  }

  const groups = Map.groupBy(roots.filter(isShown), ({ importedAs, project }) =>
    importedAs === undefined ? `project ${project ?? ''}` : 'imports',
  )
  const importsLast = [...groups].toSorted(([a], [b]) => Number(a === 'imports') - Number(b === 'imports'))
  for (const [id, sessions] of importsLast) {
    const open = !turned.has(id)
    const imports = id === 'imports'
    items.push({
      kind: 'project',
      id,
      project: imports ? undefined : sessions[0]!.project,
      imports,
      sessions: sessions.length,
      open,
    })
    if (open) for (const entry of sessions) addSession(entry, 0)
  }
  return items
}

export function tableRows(entries: SessionEntry[], { filter, sortBy, descending }: TableQuery): SessionEntry[] {
  const direction = descending ? -1 : 1
  return entries
    .filter((entry) => matches(entry, filter))
    .toSorted((a, b) => direction * ((a[sortBy] ?? 0) - (b[sortBy] ?? 0)) || newestFirst(a, b))
}
