import type { FileDiff } from '#shared/agents.ts'
import type { DiffLine } from '#shared/session.ts'
import { parseJson, string } from '../../json.ts'

/** git quotes a path that has odd characters, with octal escapes for bytes. */
function unquoted(path: string): string {
  if (!path.startsWith('"')) return path
  const decoded = path.replace(/(?:\\[0-7]{3})+|\\./g, (escape) =>
    /\d/.test(escape)
      ? JSON.stringify(
          String(
            Buffer.from(
              escape
                .slice(1)
                .split('\\')
                .map((octal) => Number.parseInt(octal, 8)),
            ),
          ),
        ).slice(1, -1)
      : escape,
  )
  return string(parseJson(decoded)) ?? path
}

export function pathsIn(statusLine: string): string[] {
  const paths = statusLine.replace(/^ ?\S{1,2} +/, '')
  return (/^.?[RC]/.test(statusLine.slice(0, 2)) ? paths.split(' -> ') : [paths]).map(unquoted)
}

export function wasDirty(path: string, dirty: string[]): boolean {
  return dirty.flatMap(pathsIn).some((other) => other === path || (other.endsWith('/') && path.startsWith(other)))
}

export function parsePatch(patch: string, dirty: string[]): FileDiff[] {
  return patch
    .split(/^diff --git /m)
    .slice(1)
    .map((chunk) => {
      const [names = '', ...rest] = chunk.split('\n')
      // Both names are the same but for a rename, where the line that follows has the new one.
      const renamed = rest.find((line) => line.startsWith('rename to '))?.slice('rename to '.length)
      const path =
        renamed === undefined ? unquoted(names.slice((names.length + 1) / 2)).slice('b/'.length) : unquoted(renamed)
      const firstHunk = rest.findIndex((line) => line.startsWith('@@'))
      const lines = rest.slice(firstHunk < 0 ? rest.length : firstHunk + 1).flatMap((line): DiffLine[] => {
        if (line.startsWith('@@')) return [{ sign: 'gap', text: '' }]
        return /^[ +-]/.test(line) ? [{ sign: line[0] as DiffLine['sign'], text: line.slice(1) }] : []
      })
      const count = (sign: string): number => lines.filter((line) => line.sign === sign).length
      return {
        path,
        added: count('+'),
        removed: count('-'),
        dirtyAtStart: wasDirty(path, dirty),
        untracked: false,
        lines,
      }
    })
}
