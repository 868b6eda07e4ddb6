import { join } from 'node:path'

const LOG_NAME = /^session(?:\.v([1-9][0-9]*))?\.jsonl(?:\.zstd)?$/

/** The format that a file's name claims, if it is named as DSH names logs. */
export function generationOf(name: string): number | undefined {
  const match = LOG_NAME.exec(name)
  return match ? Number(match[1] ?? 0) : undefined
}

/** Among the files of one session's folder, the one DSH uses. Lower generations are stale copies. */
export function currentLogName(names: Iterable<string>): string | undefined {
  let best: { name: string; rank: number } | undefined
  for (const name of names) {
    const generation = generationOf(name)
    if (generation === undefined) continue
    // A plain file beside its compressed twin is a copy that somebody unpacked.
    const rank = generation * 2 + Number(name.endsWith('.zstd'))
    if (!best || rank > best.rank) best = { name, rank }
  }
  return best?.name
}

/** The name that DSH gives a session's folder. */
export function folderNameOf(sessionId: string): string {
  const escaped = /^\.\.?$/.test(sessionId) ? /./g : /[^\w.-]/g
  return sessionId.replace(escaped, escapeUnit)
}

/** The name that DSH gives the folder of a project's sessions. */
export function projectNameOf(cwd: string | undefined): string {
  if (cwd === undefined) return '_no-cwd'
  const name = cwd
    .replace(/[/\\:]+/g, '-')
    .replace(/[^\w.-]/g, escapeUnit)
    .replace(/^-+/, '')
  return `--${(name || 'root').slice(0, 251)}--`
}

export function logNameOf(version: number, isCompressed: boolean): string {
  return `session${version > 0 ? `.v${version}` : ''}.jsonl${isCompressed ? '.zstd' : ''}`
}

/** The digest in an attachment's id, which is all that may go into a path. */
export function digestOf(attachmentId: string): string | undefined {
  return /^sha256:([0-9a-f]{64})$/.exec(attachmentId)?.[1]
}

/** Where a home keeps an attachment. */
export function attachmentPath(home: string, digest: string): string {
  return join(home, 'attachments/v1/objects', digest.slice(0, 2), digest)
}

function escapeUnit(unit: string): string {
  return `~${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`
}
