import type { Group, ListItem, ListQuery, SessionEntry, SessionFilter, State, TableQuery } from '#shared/library.ts'
import { can, workIdOf } from '#shared/origin.ts'
import { comparablePath, shortNames } from '#shared/paths.ts'
import { hasStopped } from '../log/model/stopped-children.ts'
import type { Catalog } from './catalog.ts'
import { identityOf } from './copies.ts'
import { newestFirst, oldestFirst } from './family.ts'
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

/** Without the subagents that only their own logs show to have been stopped. */
export function asItStands(catalog: Catalog, entry: SessionEntry): SessionEntry {
  if (!entry.awaited?.length) return entry
  const children = catalog.distinct(catalog.family.children.get(entry.key) ?? [])
  const stopped = children.filter((child) => entry.awaited!.includes(child.id!) && hasStopped(child))
  return { ...entry, inBackground: entry.inBackground - stopped.length }
}

/** The sessions that leave their project or their parent, for a group across projects. Each group is in its order. */
function setApart(catalog: Catalog, { shelves, presences = {} }: ListQuery): Map<string, Group> {
  const [archived, pinned] = [new Set(shelves?.archived), shelves?.pinned ?? []]
  const groups = { waiting: [], working: [], pinned: [], archived: [] } as Record<
    'waiting' | 'working' | 'pinned' | 'archived',
    SessionEntry[]
  >
  const named = new Set([...archived, ...pinned, ...Object.keys(presences)])
  for (const entry of catalog.entries()) {
    const id = workIdOf(entry)
    if (id === undefined || !named.has(id)) continue
    const presence = Object.hasOwn(presences, id) ? presences[id] : undefined
    let head = entry
    // A subagent stays with the session that it works for.
    while (head.kind === 'subagent' && catalog.family.parents.has(head.key))
      head = catalog.family.parents.get(head.key)!
    if (presence === 'waiting') groups.waiting.push(head)
    else if (presence === 'running' || (presence === 'live' && asItStands(catalog, entry).inBackground > 0))
      groups.working.push(head)
    else if (head === entry && can(entry, 'message') && archived.has(id)) groups.archived.push(entry)
    else if (head === entry && can(entry, 'message') && pinned.includes(id)) groups.pinned.push(entry)
  }
  const apart = new Map<string, Group>()
  const add = (group: Group, entries: SessionEntry[]): void => {
    for (const { key } of entries) if (!apart.has(key)) apart.set(key, group)
  }
  // By their start, since rows that are written to all the time would keep changing places.
  for (const entries of [groups.waiting, groups.working])
    add(
      'active',
      entries.toSorted((a, b) => oldestFirst(b, a)),
    )
  add(
    'pinned',
    groups.pinned.toSorted((a, b) => pinned.indexOf(a.id!) - pinned.indexOf(b.id!)),
  )
  add('archived', groups.archived.toSorted(newestFirst))
  return apart
}

/**
 * The list as it is shown: what is active or pinned, then projects, their sessions, and under each session those that descend from it. Subagents
 * are folded, unless a filter picked them. A parent is shown for the sake of a child that matches.
 */
export function listItems(catalog: Catalog, query: ListQuery): ListItem[] {
  const { filter, folds, selected } = query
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

  const apart = setApart(catalog, query)
  // A fork is a session of its own, and is not put away with its parent.
  const leftBehind = [...apart]
    .flatMap(([key, group]) => (group === 'archived' ? (children.get(key) ?? []) : []))
    .filter(({ key, kind }) => kind === 'fork' && !apart.has(key))
  const staysWithParent = (child: SessionEntry): boolean => !apart.has(child.key) && !leftBehind.includes(child)
  const heads = [...roots.filter(({ key }) => !apart.has(key)), ...leftBehind]
  if (leftBehind.length > 0) heads.sort(newestFirst)
  const lifted = Array.from(apart.keys(), (key) => catalog.get(key)!.entry)
  const spellings = new Set(heads.map(({ project }) => project))
  const projectIds = new Map(spellings.values().map((name) => [name, `project ${comparablePath(name ?? '')}`]))
  const groups = Map.groupBy(
    [...lifted, ...heads].filter(isShown),
    ({ key, origin, project }): string =>
      apart.get(key) ?? (origin.kind === 'import' ? 'imports' : projectIds.get(project)!),
  )
  const isProject = (id: string): boolean => id.startsWith('project ')
  const names = shortNames(
    [...groups]
      .flatMap(([id, sessions]) => (isProject(id) ? [sessions[0]!] : []))
      .concat(lifted)
      .flatMap((entry) => catalog.projectOf(entry) ?? []),
  )

  const items: ListItem[] = []
  // A chain of forks can be longer than the stack is deep.
  const addTree = (root: SessionEntry): void => {
    const waiting = [{ entry: root, depth: 0 }]
    for (let next; (next = waiting.pop());) {
      const { entry, depth } = next
      items.push({
        kind: 'session',
        id: entry.key,
        depth,
        entry: asItStands(catalog, entry),
        orphan: entry.parentId !== undefined && !parents.has(entry.key),
        projectName: apart.has(entry.key) ? names.get(catalog.projectOf(entry) ?? '') : undefined,
      })
      const below = children.get(entry.key)
      if (!below) continue
      const { subagent = [], other = [] } = Object.groupBy(below.filter(isShown).filter(staysWithParent), ({ kind }) =>
        kind === 'subagent' ? kind : 'other',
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

  for (const id of ['active', 'pinned', ...groups.keys().filter(isProject), 'imports', 'archived']) {
    const sessions = groups.get(id)
    if (!sessions) continue
    const open = folds[id] ?? (id !== 'archived' || filtering)
    const project = isProject(id) ? catalog.projectOf(sessions[0]!) : undefined
    const what = isProject(id) ? { project, name: names.get(project ?? '') } : { group: id as Group }
    items.push({ kind: 'project', id, ...what, sessions: new Set(sessions.map(identityOf)).size, open })
    if (open) for (const entry of sessions) addTree(entry)
  }
  return items
}

export function tableRows(
  catalog: Catalog,
  { filter, sortBy, descending }: TableQuery & { sortBy: Exclude<TableQuery['sortBy'], 'cost'> },
): SessionEntry[] {
  const direction = descending ? -1 : 1
  return catalog
    .newest()
    .filter((entry) => matches(entry, filter))
    .toSorted((a, b) => direction * ((a[sortBy] ?? 0) - (b[sortBy] ?? 0)))
}
