import { randomUUID } from 'node:crypto'
import { ASSUMED_COLUMNS, type PaneInput, type PaneMode } from '#shared/agents.ts'
import { fail } from '#shared/errors.ts'
import { typable } from './envelope.ts'
import { PaneStream } from './herdr/pane-stream.ts'
import type { Pane } from './herdr/records.ts'
import { sessionCommand, trueSize, type Size } from './herdr/terminal-session.ts'
import { NotConnected } from './herdr/transports.ts'
import type { Fleet } from './fleet.ts'
import type { HerdrByMachine } from './reconcile.ts'

/** An observer sees only the top left of a pane that is larger than it asked for, and resizes nothing. */
const OBSERVED_COLUMNS = 500
const ASSUMED_ROWS = 40

interface View {
  pane: Pane
  machine: string | undefined
  mode: PaneMode
  signal: AbortSignal
}

function rowsOf(pane: Pane): number {
  return pane.scroll?.viewport_rows ?? ASSUMED_ROWS
}

/** The live views that the window has open. */
export class Panes {
  readonly #fleet: Fleet
  readonly #seen: HerdrByMachine
  readonly #open = new Map<string, View & { stream: PaneStream }>()

  /** `seen` is kept current by the caller. */
  constructor(fleet: Fleet, seen: HerdrByMachine) {
    this.#fleet = fleet
    this.#seen = seen
  }

  async open(pane: Pane, machine: string | undefined, mode: PaneMode, signal: AbortSignal): Promise<string> {
    const id = randomUUID()
    signal.addEventListener('abort', () => {
      this.#open.get(id)?.stream.close()
      this.#open.delete(id)
    })
    await this.#start(id, { pane, machine, mode, signal })
    return id
  }

  async take(id: string): ReturnType<PaneStream['take']> {
    const view = this.#open.get(id)
    const taller = view?.mode === 'observe' && this.#grown(view)
    if (taller) await this.#start(id, { ...view, pane: taller })
    return this.#open.get(id)?.stream.take() ?? { frames: [], ended: '' }
  }

  /** The newest output of a pane that has grown is below what its observer sees. */
  #grown({ pane, machine }: View): Pane | undefined {
    const seen = this.#seen.get(machine)
    const panes = seen && 'panes' in seen ? seen.panes : []
    return panes.find((now) => now.terminal_id === pane.terminal_id && rowsOf(now) > rowsOf(pane))
  }

  async #start(id: string, view: View): Promise<void> {
    const { pane, machine, mode, signal } = view
    const size = await this.#sizeFor(view)
    const command = await sessionCommand(this.#fleet, machine, pane, mode === 'observe' ? mode : 'control', size)
    if (signal.aborted) fail('cancelled')
    this.#open.get(id)?.stream.close()
    this.#open.set(id, { ...view, stream: new PaneStream(command, this.#fleet.herdr(machine).env) })
  }

  /** A controller's size becomes that of the real terminal, for everybody. */
  async #sizeFor({ pane, machine, mode }: View): Promise<Size> {
    if (mode === 'control') return (await trueSize(this.#fleet, machine, pane)) ?? fail('pane-size-unknown')
    return { columns: mode === 'observe' ? OBSERVED_COLUMNS : ASSUMED_COLUMNS, rows: rowsOf(pane) }
  }

  async input(id: string, input: PaneInput): Promise<void> {
    const view = this.#open.get(id)
    if (!view || view.mode === 'observe') return
    const { stream, pane, machine } = view
    if ('text' in input) return stream.send({ type: 'terminal.input', text: input.text })
    if ('scroll' in input)
      return stream.send({
        type: 'terminal.scroll',
        direction: input.scroll < 0 ? 'up' : 'down',
        lines: Math.abs(input.scroll),
      })
    const text = typable(input.paste)
    // Where only typing is possible, a line break would submit what came before it.
    const type = (): void => stream.send({ type: 'terminal.input', text: text.replaceAll('\n', ' ') })
    if (machine !== undefined) return type()
    await this.#fleet
      .herdr(machine)
      .paste(pane.pane_id, text)
      .catch((error: unknown) => (error instanceof NotConnected ? type() : Promise.reject(error)))
  }
}
