import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process'
import { createInterface, type Interface } from 'node:readline'
import { z } from 'zod'
import type { PaneFrame } from '#shared/agents.ts'
import { fields, parseJson, string } from '../../json.ts'

/** Past this, reading stops until the window has caught up, and herdr has to hold back its repaints. */
const BUFFERED_CHARS = 256 * 1024
const POLL_MS = 5000

const CELLS = z.int().min(1).max(65_535)
const FRAME = z.object({ width: CELLS, height: CELLS, bytes: z.base64() })

/** One `herdr terminal session` process. The window pulls its frames, so a flood goes no faster than it can draw. */
export class PaneStream {
  readonly #child: ChildProcessWithoutNullStreams
  readonly #lines: Interface
  #frames: PaneFrame[] = []
  #chars = 0
  #stderr = ''
  #ended: string | undefined
  #wake = (): void => {}

  constructor([program, ...args]: string[], env: Record<string, string>) {
    this.#child = spawn(program!, args, { env: { ...process.env, ...env }, windowsHide: true })
    this.#lines = createInterface(this.#child.stdout).on('line', (line) => this.#hear(line))
    this.#child.stdin.on('error', () => {})
    this.#child.stderr.on('data', (text: Buffer) => (this.#stderr = String(text).trim()))
    this.#child.on('error', ({ message }) => this.#end(message)).on('close', () => this.#end(this.#stderr))
  }

  /** The frames since the last call, as soon as there are any. `ended` says why there will be no more. */
  async take(): Promise<{ frames: PaneFrame[]; ended: string | undefined }> {
    if (this.#frames.length === 0 && this.#ended === undefined) {
      const { promise, resolve } = Promise.withResolvers<void>()
      const timer = setTimeout((this.#wake = resolve), POLL_MS)
      await promise
      clearTimeout(timer)
    }
    const frames = this.#frames.splice(0)
    this.#chars = 0
    if (this.#ended === undefined) this.#lines.resume()
    return { frames, ended: this.#ended }
  }

  send(message: object): void {
    this.#child.stdin.write(`${JSON.stringify(message)}\n`)
  }

  close(): void {
    this.#end('')
    this.#child.stdin.end()
    this.#child.stdout.destroy()
    this.#child.kill()
  }

  #hear(line: string): void {
    const { type, reason, ...rest } = fields(parseJson(line))
    // A bad target ends like this too, with exit status 0.
    if (type === 'terminal.closed') this.#end(string(reason) ?? '')
    const frame = type === 'terminal.frame' && FRAME.safeParse(rest).data
    if (!frame) return
    this.#frames.push(frame)
    if ((this.#chars += line.length) > BUFFERED_CHARS) this.#lines.pause()
    this.#wake()
  }

  #end(reason: string): void {
    this.#ended ??= reason
    this.#wake()
  }
}
