import { string } from '../../json.ts'
import type { Edit } from '../events/event.ts'
import { LISTED } from './arguments.ts'

/** One file's part of the text that `apply_patch` is given. */
export interface PatchOperation {
  kind: 'Add' | 'Update' | 'Delete'
  path: string
  movedTo: string | undefined
  /** Its lines as they are written: after a space, `+` or `-`, with `@@` before each hunk. */
  body: string
}

const HEADING = /^\*\*\* (Add|Update|Delete) File: (.+)(?:\r?\n\*\*\* Move to: (.+))?/gm

export function* readPatch(patch: string): Generator<PatchOperation> {
  for (const { 0: heading, 1: kind, 2: path, 3: movedTo, index } of patch.matchAll(HEADING)) {
    const start = index + heading.length
    const end = patch.indexOf('\n*** ', start)
    const body = patch.slice(start, end < 0 ? undefined : end)
    yield { kind: kind as PatchOperation['kind'], path: path!.trim(), movedTo: movedTo?.trim(), body }
  }
}

export function pathsInPatch(patch: string): string {
  return Array.from(readPatch(patch).take(LISTED), ({ path }) => path).join(' · ')
}

export function editsBy({ kind, path, movedTo, body }: PatchOperation): Edit[] {
  if (kind === 'Delete') return [{ path, kind: 'deleted' }]
  const written: Edit = { path: movedTo ?? path, kind: kind === 'Add' ? 'created' : 'edited', patch: body }
  return movedTo === undefined ? [written] : [{ path, kind: 'moved' }, written]
}

export function editsInPatch(patch: string): Edit[] {
  return readPatch(patch).flatMap(editsBy).toArray()
}

/** The hunks of a unified diff, as an edit's `patch`. */
export function withoutFileNames(diff: unknown): string {
  const text = `\n${string(diff) ?? ''}`
  return text.includes('\n@@') ? text.slice(text.indexOf('\n@@')) : ''
}
