import { posix, win32 } from 'node:path'
import { isWindowsPath } from '#shared/paths.ts'

/** A log's paths follow the rules of the system that wrote it. */
export function pathsOf(folder: string): typeof posix {
  return isWindowsPath(folder) ? win32 : posix
}

export function fullPath(folder: string | undefined, path: string): string {
  const paths = pathsOf(folder ?? path)
  return paths.isAbsolute(path) ? paths.normalize(path) : paths.join(folder ?? '', path)
}
