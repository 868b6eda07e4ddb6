import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { inOneLine, messageOf } from '#shared/errors.ts'
import type { HostReport } from '../engine/plugin-setup/host-reports.ts'
import { troublesIn, type Installation, type Standing } from '../engine/plugin-setup/standing.ts'

/**
 * The file by which the app knows of this plugin. DSH's own thread keeps it, so that it can tell of an engine that is
 * dead. `savePrivately` is not for that thread: its library hooks the signals of the process, which are DSH's.
 */
export class ReportFile {
  readonly #path: string
  readonly #known: Pick<HostReport, 'pid' | 'home' | 'build'>
  readonly #said = new Set<string>()
  #written = ''

  constructor({ data, home, build }: Installation) {
    this.#path = join(data, 'plugin', `${process.pid}.json`)
    this.#known = { pid: process.pid, home, build }
  }

  write(standing: Standing, address?: string): void {
    const text = JSON.stringify({ ...this.#known, ...standing, address } satisfies HostReport)
    if (text === this.#written) return
    for (const trouble of troublesIn(standing)) this.#say(inOneLine(trouble))
    this.#attempt(() => {
      mkdirSync(dirname(this.#path), { recursive: true, mode: 0o700 })
      writeFileSync(`${this.#path}.new`, text, { mode: 0o600 })
      renameSync(`${this.#path}.new`, this.#path)
      this.#written = text
    })
  }

  remove(): void {
    this.#attempt(() => rmSync(this.#path, { force: true }))
  }

  /** No fault of ours may reach DSH. */
  #attempt(work: () => void): void {
    try {
      work()
    } catch (error) {
      this.#say(messageOf(error))
    }
  }

  #say(text: string): void {
    if (!this.#said.has(text)) console.error(`dsh-companion: ${text}`)
    this.#said.add(text)
  }
}
