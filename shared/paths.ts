import { head } from './text.ts'

const NAMES_SHOWN = 5
const NAME_CHARS = 200
const WINDOWS = /^(?:[a-z]:|\\\\)/i
/** Seen from Windows, a Linux inside WSL still tells capitals apart. */
const WSL = /^\\\\wsl(?:\$|\.localhost)\\[^\\]*/i

/** A log's paths are those of the system that wrote it, which need not be this one. */
export function isWindowsPath(path: string): boolean {
  return WINDOWS.test(path)
}

/** For each path, as few of its last parts as tell it from the others. */
export function shortNames(paths: string[]): Map<string, string> {
  const names = new Map<string, string>()
  let left = [...new Set(paths)].map((path) => ({ path, parts: path.split(/[/\\]/).filter(Boolean) }))
  for (let length = 1; left.length > 0; length++) {
    // Headings are shown in capitals.
    for (const alike of Map.groupBy(left, ({ parts }) => parts.slice(-length).join('/').toLowerCase()).values()) {
      for (const { path, parts } of alike) {
        if (alike.length === 1 && parts.length > 0) names.set(path, parts.slice(-length).join('/'))
        else if (parts.length <= length) names.set(path, path)
      }
    }
    left = left.filter(({ path }) => !names.has(path))
  }
  return names
}

/** How many files there are, and the first few. */
export function namesOf(paths: string[]): { files: number; detail: string } {
  const names = paths.slice(0, NAMES_SHOWN).map((path) => head(path, NAME_CHARS))
  return { files: paths.length, detail: [...names, ...(paths.length > NAMES_SHOWN ? ['…'] : [])].join(', ') }
}

/** The same for all spellings of one path from a log: `C:\Work\Shop` and `c:/work/shop/` are one folder. */
export function comparablePath(path: string): string {
  if (!isWindowsPath(path)) return path.replace(/(?<=[^/])\/+$/, '')
  const plain = path
    .replaceAll('/', '\\')
    .replace(/^\\\\\?\\UNC\\/i, '\\\\')
    .replace(/^\\\\\?\\/, '')
    .replace(/(?<=[^\\])\\+$/, '')
  return WSL.test(plain) ? plain.replace(WSL, (start) => start.toLowerCase()) : plain.toLowerCase()
}
