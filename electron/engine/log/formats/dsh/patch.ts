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
