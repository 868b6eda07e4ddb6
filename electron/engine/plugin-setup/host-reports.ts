import { readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { parseJson } from '../json.ts'
import { statsOf, type Places } from '../places.ts'
import { isAlive } from '../processes.ts'
import { SERVICES, type Service } from '#shared/plugin.ts'

/** Each running copy of the plugin keeps a file that only the user can read, by which the app knows of it. */

/** A copy that could not be loaded at all leaves the second kind, with little but its fault. */
const FILE_NAME = /^\d+(?:\.failed)?\.json$/

const REPORT = z.object({
  pid: z.number(),
  home: z.string(),
  build: z.string(),
  /** With DSH's token, and only with the user's consent. */
  address: z.string().optional(),
  fault: z.string().optional(),
  missingServices: z.array(z.enum(Object.keys(SERVICES) as Service[])).default([]),
  takenTools: z.array(z.string()).default([]),
  isMountedTwice: z.boolean().default(false),
  lacksSignIn: z.boolean().optional(),
})
export type HostReport = z.infer<typeof REPORT>

/** The plugins that are running on these homes. What a killed one left behind is cleared away. */
export function hostReports({ data, homes }: Places): HostReport[] {
  const folder = join(data, 'plugin')
  const names = statsOf(folder)?.isDirectory() ? readdirSync(folder).filter((name) => FILE_NAME.test(name)) : []
  return names.flatMap((name) => {
    const path = join(folder, name)
    try {
      if (!isAlive(Number.parseInt(name))) rmSync(path)
      const { data: report } = REPORT.safeParse(parseJson(readFileSync(path, 'utf8')))
      return report && homes.includes(report.home) ? report : []
    } catch {
      // Its process has gone.
      return []
    }
  })
}
