import { readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { problem, type Problem } from '#shared/errors.ts'
import { parseJson } from '../log/events/json.ts'
import { savePrivately, statsOf, type Places } from '../places.ts'
import { isAlive } from '../processes.ts'
import { SERVICES, type Service, type Standing } from '../tools/contract.ts'

/** Each running copy of the plugin keeps a file that only the user can read, by which the app knows of it. */

const REPORT = z.object({
  pid: z.number(),
  home: z.string(),
  build: z.string(),
  /** With DSH's token, and only with the user's consent. */
  address: z.string().optional(),
  missingServices: z.array(z.enum(Object.keys(SERVICES) as Service[])),
  takenTools: z.array(z.string()),
  isMountedTwice: z.boolean(),
})
type Report = z.infer<typeof REPORT>

export function troublesIn({ missingServices, takenTools, isMountedTwice }: Standing): Problem[] {
  return [
    ...missingServices.map((name) => problem('service-missing', { name, detail: SERVICES[name] })),
    ...(takenTools.length > 0 ? [problem('tool-taken', { name: takenTools.join(', ') })] : []),
    ...(isMountedTwice ? [problem('plugin-twice')] : []),
  ]
}

export class HostReport {
  readonly #path: string
  readonly #known: Pick<Report, 'pid' | 'home' | 'build'>
  readonly #said = new Set<string>()
  #written = ''

  constructor({ data, homes }: Places, build: string) {
    this.#path = join(data, 'plugin', `${process.pid}.json`)
    this.#known = { pid: process.pid, home: homes[0]!, build }
    process.on('exit', () => rmSync(this.#path, { force: true }))
  }

  write(standing: Standing, address: string | undefined): void {
    const report: Report = { ...this.#known, ...standing, address }
    if (JSON.stringify(report) === this.#written) return
    for (const { message, fix } of troublesIn(standing)) {
      if (!this.#said.has(message)) console.error(`dsh-companion: ${message} ${fix}`)
      this.#said.add(message)
    }
    savePrivately(this.#path, report)
    this.#written = JSON.stringify(report)
  }
}

/** The plugins that are running on these homes. What a killed one left behind is cleared away. */
export function hostReports({ data, homes }: Places): Report[] {
  const folder = join(data, 'plugin')
  const names = statsOf(folder)?.isDirectory() ? readdirSync(folder).filter((name) => /^\d+\.json$/.test(name)) : []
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
