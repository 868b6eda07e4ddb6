import { globSync, readdirSync, realpathSync, type Dirent } from 'node:fs'
import { dirname, join } from 'node:path'
import type { FindingKind } from '#shared/findings.ts'
import { withEffect, type HealthFinding } from '#shared/verdict.ts'
import type { SessionEntry } from '#shared/library.ts'
import { folderNameOf, generationOf, projectNameOf } from '../log/formats/dsh/file-names.ts'
import { Pacer } from '../log/pacer.ts'
import { readRegularFile } from '../places.ts'

/** What DSH demands of its `sessions` folder as a whole. One file out of place there stops it starting. */

export interface Layout {
  /** DSH's default, unless most of the logs are plain and DSH may have been told to write them so. */
  isCompressed: boolean
  /** The logs that DSH comes to. It looks two folders deep, and follows no link to a folder. */
  logs: Set<string>
  findings: Map<string, HealthFinding[]>
}

/** A folder that cannot be listed is reported by the search for sessions. */
function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
  } catch {
    return []
  }
}

function pathOf({ parentPath, name }: Dirent): string {
  return join(parentPath, name)
}

export function folderFor(root: string, id: string, cwd: string | undefined): string {
  return join(root, projectNameOf(cwd), folderNameOf(id))
}

/** Two spellings of one folder, as on a disk that ignores case, are the same to DSH. */
export function isSameFolder(a: string, b: string): boolean {
  try {
    return a === b || realpathSync.native(a) === realpathSync.native(b)
  } catch {
    return false
  }
}

/** DSH takes plain logs only if it is configured to. A home without profiles does not show how it is configured. */
function mayBePlain(home: string): boolean {
  const profiles = globSync('profiles/*/cordis*.yml', { cwd: home })
  const setsCompression = (name: string): boolean => {
    try {
      return /^[^#\n]*\bcompression\b/m.test(readRegularFile(join(home, name)).toString())
    } catch (error) {
      return (error as NodeJS.ErrnoException).code !== 'ENOENT'
    }
  }
  return profiles.length === 0 || ['cordis.patch.yml', ...profiles].some(setsCompression)
}

export async function layoutOf(
  root: string,
  sessions: Pick<SessionEntry, 'id' | 'project' | 'path'>[] = [],
): Promise<Layout> {
  const findings: Layout['findings'] = new Map()
  const report = (file: string, kind: FindingKind, path?: string): void =>
    void findings.set(file, [...(findings.get(file) ?? []), withEffect({ kind, times: 1, path }, 'stops')])

  const pacer = new Pacer()
  const logs = new Set<string>()
  for (const project of entriesOf(root).filter((entry) => entry.isDirectory())) {
    for (const entry of entriesOf(pathOf(project))) {
      if (entry.isFile() && /\.jsonl(?:\.zstd)?$/.test(entry.name)) report(pathOf(entry), 'stray-file')
      for (const file of entry.isDirectory() ? entriesOf(pathOf(entry)) : []) {
        if (generationOf(file.name) !== undefined) logs.add(pathOf(file))
      }
      if (pacer.isDue) await pacer.pause()
    }
  }

  const { compressed = [], plain = [] } = Object.groupBy(logs, (path) =>
    path.endsWith('.zstd') ? 'compressed' : 'plain',
  )
  const isCompressed = compressed.length >= plain.length || !mayBePlain(dirname(root))
  for (const path of isCompressed ? plain : compressed)
    report(path, isCompressed ? 'plain-among-compressed' : 'compressed-among-plain')

  const inPlace = new Map<string, string>()
  for (const { id = '', project, path } of sessions.filter((session) => logs.has(session.path))) {
    const expected = folderFor(root, id, project)
    const twin = inPlace.get(id)
    if (!isSameFolder(dirname(path), expected)) report(path, 'wrong-folder', expected)
    else if (twin === undefined) inPlace.set(id, path)
    else report(path, 'duplicate-id', twin)
  }
  return { isCompressed, logs, findings }
}

/** A finding of a log that DSH never comes to, which therefore cannot stop it. */
export function outOfReach(finding: HealthFinding): HealthFinding {
  const effects = Object.entries(finding.effects).map(([dsh, effect]) => [dsh, effect === 'stops' ? 'refused' : effect])
  return withEffect(finding, Object.fromEntries(effects))
}
