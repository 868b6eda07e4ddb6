import type { FileDiff } from '#shared/changes.ts'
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

/** Whether these lines of `git status` name a path, or a folder that holds it. */
export function dirtyTest(dirty: string[]): (path: string) => boolean {
  const named = new Set(dirty.flatMap(pathsIn))
  return (path) => named.has(path) || path.matchAll(/\//g).some(({ index }) => named.has(path.slice(0, index + 1)))
}

/** A patch, file by file. Only a line feed ends a line: a file may hold other line breaks. */
export function chunksOf(patch: string): { path: string; from: string | undefined; text: string }[] {
  return patch
    .split(/(?<=\n)(?=diff --git )/)
    .filter((text) => text.startsWith('diff --git '))
    .map((text) => {
      const renamed = (side: string): string | undefined => {
        const name = new RegExp(`\nrename ${side} ([^\n]+)`).exec(text)?.[1]
        return name && unquoted(name)
      }
      // Both names are the same but for a rename.
      const names = text.slice('diff --git '.length, text.indexOf('\n'))
      const path = renamed('to') ?? unquoted(names.slice((names.length + 1) / 2)).slice('b/'.length)
      return { path, from: renamed('from'), text }
    })
}

/** For a patch that dsh-herdr wrote. */
export function parsePatch(patch: string, dirty: string[]): FileDiff[] {
  const wasDirty = dirtyTest(dirty)
  return chunksOf(patch).map(({ path, from, text }) => {
    const lines = text
      .split('\n@@')
      .slice(1)
      .flatMap((hunk) => hunk.split('\n').slice(1))
    const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length
    const has = (heading: string): boolean => text.includes(`\n${heading}`)
    return {
      path,
      change: from ? 'renamed' : has('new file') ? 'added' : has('deleted file') ? 'deleted' : 'changed',
      from,
      added: count('+'),
      removed: count('-'),
      hidden: has('Binary files') ? 'binary' : undefined,
      dirtyAtStart: wasDirty(path),
      untracked: false,
    }
  })
}
