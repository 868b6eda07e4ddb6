import { constants, open } from 'node:fs/promises'
import { basename, dirname } from 'node:path'
import { zstdDecompressSync } from 'node:zlib'
import { stopsDsh, type FileHealth } from '#shared/health.ts'
import { judgedBy, type Dsh } from '#shared/verdict.ts'
import { checkFile } from '../health/check.ts'
import { layoutOf } from '../health/layout.ts'
import { fields, parseJson, string, type Json } from '../json.ts'
import { generationOf } from '../log/formats/dsh/file-names.ts'

const HEADER_BYTES = 16_384

/** The header of a log that begins just as DSH would have written it. */
async function soundHeaderOf(path: string): Promise<Json | undefined> {
  try {
    await using file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK)
    const { buffer, bytesRead } = await file.read(Buffer.alloc(HEADER_BYTES))
    const start = buffer.subarray(0, bytesRead)
    // This decodes the first frame only.
    const text = path.endsWith('.zstd')
      ? zstdDecompressSync(start, { maxOutputLength: HEADER_BYTES }).toString()
      : start.toString().slice(0, start.toString().indexOf('\n') + 1)
    const header = fields(parseJson(text))
    const isOneLine = text.indexOf('\n') === text.length - 1
    return isOneLine && header.version === generationOf(basename(path)) && string(header.id) ? header : undefined
  } catch {
    return undefined
  }
}

/**
 * The files in a `sessions` folder that cost DSH every session. It needs no index, and reads a log to its end only if
 * the log begins oddly.
 */
export async function stoppersIn(root: string, dsh: Dsh | undefined): Promise<FileHealth[]> {
  const sessions = []
  const files: FileHealth[] = []
  for (const path of (await layoutOf(root)).logs) {
    const header = await soundHeaderOf(path)
    if (header) sessions.push({ path, id: string(header.id), project: string(header.cwd) })
    else files.push({ path, findings: await checkFile(path).catch(() => []) })
  }
  // The generations of one session share its folder and its id.
  const newest = new Map(
    sessions
      .toSorted((a, b) => generationOf(basename(a.path))! - generationOf(basename(b.path))!)
      .map((session) => [dirname(session.path), session]),
  )
  const { findings: misplaced } = await layoutOf(root, [...newest.values()])
  const all = [
    ...[...misplaced].map(([path, findings]) => ({ path, findings })),
    ...files.filter(({ path }) => !misplaced.has(path)),
  ]
  return all.map(({ path, findings }) => ({ path, findings: judgedBy(findings, dsh) })).filter(stopsDsh)
}
