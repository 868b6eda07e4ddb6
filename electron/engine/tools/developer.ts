import { realpathSync } from 'node:fs'
import { basename, resolve } from 'node:path'
import { z } from 'zod'
import { fail } from '#shared/errors.ts'
import { ByteFile, failToRead } from '../log/bytes/byte-file.ts'
import { reportFile } from '../report/report-file.ts'
import { CALL_LIMIT, type Report } from '../report/report.ts'
import { isWithin, statsOf } from '../places.ts'
import type { Caller } from './contract.ts'
import { tool } from './tool.ts'

/** The report of a file inside a workspace, whose owner may be swapping links while it is read. */
export async function reportWithin(
  { workspace, directory }: Pick<Caller, 'workspace' | 'directory'>,
  source: string,
  limit: number,
  signal?: AbortSignal,
): Promise<Report> {
  const outside = (): never => fail('outside-workspace', { name: source })
  const root = realpathSync.native(workspace ?? outside())
  const start = directory !== undefined && statsOf(directory) ? realpathSync.native(directory) : root
  const written = resolve(start, source)
  const resolved = (path: string): string => {
    let real: string
    try {
      real = realpathSync.native(path)
    } catch (error) {
      // Whether a file exists outside the workspace is not the caller's to learn.
      return isWithin(written, root) ? failToRead(source, error) : outside()
    }
    return isWithin(real, root) ? real : outside()
  }

  const path = resolved(written)
  const file = ByteFile.open(path, source)
  // Read through its descriptor, the file that was checked is the one that is reported.
  const opened = process.platform === 'win32' ? path : `/dev/fd/${file.fd}`
  const checkIdentity = (): void => {
    const { dev, ino } = statsOf(resolved(process.platform === 'linux' ? opened : written)) ?? {}
    if (dev !== file.stats.dev || ino !== file.stats.ino || resolved(written) !== path)
      fail('changed', { name: source })
  }
  try {
    checkIdentity()
    const report = await reportFile({ path: opened, name: basename(path) }, { limit, salvage: false, signal })
    checkIdentity()
    return { ...report, source: { ...report.source, path } }
  } finally {
    file.close()
  }
}

export const DEVELOPER_TOOL = tool(
  'dsh_developer',
  'Report the calls and failures of a DSH log in this workspace.',
  {
    operation: z.enum(['session']),
    source: z.string().describe('Its path.'),
    limit: z.int().min(0).max(CALL_LIMIT.max).default(CALL_LIMIT.default),
  },
  ({ source, limit }, { caller, signal }) => reportWithin(caller, source, limit, signal),
)
