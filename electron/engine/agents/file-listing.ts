import { lstatSync } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { join } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { fail } from '#shared/errors.ts'
import type { Machine } from './machine.ts'

/** Anything but a folder. Links are not followed. */
export interface ListedFile {
  path: string
  bytes: number
  modified: number
  inode: number
  isRegular: boolean
}

export interface Listing {
  files: ListedFile[]
  /** There is more, or a part could not be read. */
  isCut: boolean
}

/** A folder of packages can hold a million files, and the user is waiting. Each path gets at least `least`. */
const ENTRIES = { each: 20_000, together: 60_000, least: 200 }
const ENTRIES_A_SLICE = 500

async function listHere(root: string, start: string, maxEntries: number): Promise<Listing & { entries: number }> {
  const files: ListedFile[] = []
  const waiting = [start]
  let isCut = false
  let entries = 0
  for (const path of waiting) {
    if (++entries > maxEntries) return { files, isCut: true, entries }
    if (entries % ENTRIES_A_SLICE === 0) await setImmediate()
    try {
      const stats = lstatSync(join(root, path), { throwIfNoEntry: false })
      if (stats?.isDirectory())
        for (const name of (await readdir(join(root, path))).toSorted()) waiting.push(`${path}/${name}`)
      else if (stats)
        files.push({ path, bytes: stats.size, modified: stats.mtimeMs, inode: stats.ino, isRegular: stats.isFile() })
    } catch {
      isCut = true
    }
  }
  return { files, isCut, entries }
}

/** One line for each file, and a NUL after each path's. GNU and BSD spell the format differently. */
const LIST_SCRIPT = `cd -- "$1" || exit
if stat -c %s . >/dev/null 2>&1; then format='-c%s %Y %i %A %n'; else format='-f%z %m %i %Sp %N'; fi
xargs -0 sh -c 'format=$1; shift; for path; do
  if [ -e "./$path" ] || [ -L "./$path" ]; then find "./$path" ! -type d -exec stat "$format" {} + 2>&1 | head -n ${ENTRIES.each}; fi 2>/dev/null
  printf "\\0"
done' sh "$format"`

async function listThere(machine: Machine, root: string, paths: string[]): Promise<Listing[]> {
  const { status, stdout, stderr } = await machine.run(['sh', '-c', LIST_SCRIPT, 'sh', root], {
    input: paths.join('\0'),
  })
  const parts = String(stdout).split('\0').slice(0, -1)
  if (status !== 0 || parts.length !== paths.length) fail('unreadable', { name: root, detail: stderr.trim() })
  return parts.map((part) => {
    const lines = part.split('\n').slice(0, -1)
    const files = lines.flatMap((line): ListedFile[] => {
      const [, bytes, modified, inode, type, path] = /^(\d+) (\d+) (\d+) (.)\S+ \.\/(.*)$/.exec(line) ?? []
      return path === undefined
        ? []
        : [{ path, bytes: Number(bytes), modified: Number(modified), inode: Number(inode), isRegular: type === '-' }]
    })
    return { files, isCut: files.length < lines.length || lines.length === ENTRIES.each }
  })
}

/** The files at or under each of `paths`, which are relative to `root`. A path that does not exist has none. */
export async function listFiles(machine: Machine, root: string, paths: string[]): Promise<Listing[]> {
  if (!machine.isHere && paths.length > 0) return listThere(machine, root, paths)
  const listings: Listing[] = []
  let left = ENTRIES.together
  for (const path of paths) {
    const { entries, ...listing } = await listHere(root, path, Math.max(ENTRIES.least, Math.min(ENTRIES.each, left)))
    left -= entries
    if (listings.push(listing) % ENTRIES_A_SLICE === 0) await setImmediate()
  }
  return listings
}
