import { fail } from '#shared/errors.ts'
import type { ChangedFile, ChangedFiles, FileEdit } from '#shared/explain.ts'
import type { Page, SessionEntry } from '#shared/library.ts'
import { comparablePath } from '#shared/paths.ts'
import type { CallRow } from '#shared/rows.ts'
import type { Detail } from '#shared/session.ts'
import type { Log } from '../log/log.ts'
import { goneBy } from '../views/changes.ts'
import { editsOf, fileChanges, shortPath, type Edit } from '../views/edits.ts'
import { EDITS_SHOWN } from '../views/pass.ts'
import { diff } from '../views/sections.ts'
import { subagentsOf, withLog, type Library } from './subagents.ts'

type FamilyEdit = Edit & { child: SessionEntry | undefined }

const FILES = 1000

/** The files that a session and its subagents changed. A subagent's log is open only while it is being asked. */
export class FileHistory {
  readonly #library: Library
  /** For each open log, its subagents' edits, and the state in which each subagent had them. */
  readonly #known = new WeakMap<Log, Map<string, { stamp: string; edits: Edit[] }>>()

  constructor(library: Library) {
    this.#library = library
  }

  /** In the order of their first change, and only those whose path holds `text`. */
  async files(key: string, log: Log, text: string): Promise<ChangedFiles> {
    const { byPath, unread } = await this.#gather(key, log)
    const files = Array.from(byPath, ([path, edits]): ChangedFile => ({
      path,
      isNew: edits[0]!.kind === 'created',
      gone: goneBy(edits.at(-1)!),
      edits: edits.length,
      bySubagents: edits.filter(({ child }) => child).length,
      added: edits.reduce((sum, { added }) => sum + added, 0),
      removed: edits.reduce((sum, { removed }) => sum + removed, 0),
    })).filter(({ path }) => path.toLowerCase().includes(text.toLowerCase()))
    return { total: files.length, items: files.slice(0, FILES), unread }
  }

  async edits(key: string, log: Log, path: string, start: number, count: number): Promise<Page<FileEdit>> {
    const all = (await this.#gather(key, log)).byPath.get(path) ?? []
    const wanted = all.slice(start, start + count)
    const shown = new Map<FamilyEdit, FileEdit>()
    for (const [child, edits] of Map.groupBy(wanted, (edit) => edit.child)) {
      const show = (from: Log): void => {
        for (const edit of edits) {
          const { rowId, turn, time, tool, kind, index } = edit
          const change = fileChanges(from, (from.session.rows[rowId] ?? fail('row-gone')) as CallRow)[index]
          const author = { key: child?.key ?? key, subagent: child && (child.title ?? child.id ?? '') }
          shown.set(edit, { ...author, rowId, turn, time, tool, kind, diff: diff(change ?? fail('row-gone')) })
        }
      }
      if (child) await withLog(this.#library, child, show)
      else show(log)
    }
    return { total: all.length, items: wanted.map((edit) => shown.get(edit)!) }
  }

  /** Adds to a row's pass what the subagents changed between the failure and it. */
  async withSubagents(key: string, log: Log, detail: Detail): Promise<Detail> {
    const { row, passed } = detail
    if (!passed || row.kind !== 'call') return detail
    const [from = 0, to = Infinity] = [row.time, log.session.rows[passed.rowId]?.time]
    const wasAtWork = ({ startedAt = 0, lastAt = Infinity }: SessionEntry): boolean => startedAt <= to && lastAt >= from
    const { lists, unread } = await this.#editsOfEach(log, (await subagentsOf(this.#library, key)).filter(wasAtWork))
    const theirs = lists.flat().filter(({ time = from }) => time >= from && time <= to)
    const named = theirs.map(({ rowId, path, child }) => ({
      rowId,
      path: shortPath(log.session.header?.cwd, path),
      by: child && { key: child.key, title: child.title },
    }))
    return {
      ...detail,
      passed: {
        ...passed,
        edits: [...passed.edits, ...named].slice(0, EDITS_SHOWN),
        editCount: passed.editCount + theirs.length,
        hasUnseenWork: passed.hasUnseenWork || unread > 0,
      },
    }
  }

  async #editsOfEach(log: Log, subagents: SessionEntry[]): Promise<{ lists: FamilyEdit[][]; unread: number }> {
    const known = this.#known.get(log) ?? new Map<string, { stamp: string; edits: Edit[] }>()
    this.#known.set(log, known)
    const lists: FamilyEdit[][] = []
    for (const child of subagents) {
      const stamp = JSON.stringify(child)
      try {
        if (known.get(child.key)?.stamp !== stamp)
          known.set(child.key, { stamp, edits: await withLog(this.#library, child, editsOf) })
        lists.push(known.get(child.key)!.edits.map((edit) => ({ ...edit, child })))
      } catch {
        // It is counted as unread.
      }
    }
    return { lists, unread: subagents.length - lists.length }
  }

  async #gather(key: string, log: Log): Promise<{ byPath: Map<string, FamilyEdit[]>; unread: number }> {
    const own: FamilyEdit[] = (await editsOf(log)).map((edit) => ({ ...edit, child: undefined }))
    const { lists, unread } = await this.#editsOfEach(log, await subagentsOf(this.#library, key))
    // Within one log the file's order is right, even where its clock is not.
    const inOrder = [own, ...lists]
      .flatMap((edits) => {
        let at = 0
        return edits.map((edit) => ({ edit, at: (at = Math.max(at, edit.time ?? 0)) }))
      })
      .toSorted((a, b) => a.at - b.at)
      .map(({ edit }) => edit)
    const byFile = Map.groupBy(inOrder, ({ path }) => comparablePath(path)).values()
    return {
      byPath: new Map(byFile.map((edits) => [shortPath(log.session.header?.cwd, edits[0]!.path), edits])),
      unread,
    }
  }
}
