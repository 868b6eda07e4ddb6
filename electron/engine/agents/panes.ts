import { randomUUID } from 'node:crypto'
import type { PaneInput } from '#shared/agents.ts'
import { fail } from '#shared/errors.ts'
import { typable } from './envelope.ts'
import { PaneStream } from './herdr/pane-stream.ts'
import type { Pane } from './herdr/records.ts'
import { NotConnected } from './herdr/transports.ts'
import { sshMachine } from './machine.ts'
import type { Fleet } from './fleet.ts'

/** herdr tells no pane's true width. This is the width of every pane on a server that nobody is attached to. */
const COLUMNS = 120
const ROWS = 40

/** The live views that the window has open. */
export class Panes {
  readonly #fleet: Fleet
  readonly #open = new Map<
    string,
    { stream: PaneStream; paneId: string; machine: string | undefined; control: boolean }
  >()

  constructor(fleet: Fleet) {
    this.#fleet = fleet
  }

  /** Control resizes the real terminal, so it asks for the size that the pane most likely has. */
  open(pane: Pane, machine: string | undefined, control: boolean, signal: AbortSignal): string {
    if (signal.aborted) fail('cancelled')
    const herdr = this.#fleet.herdr(machine)
    const size = ['--cols', String(COLUMNS), '--rows', String(pane.scroll?.viewport_rows ?? ROWS)]
    const args = ['terminal', 'session', control ? 'control' : 'observe', pane.terminal_id, ...size]
    // herdr does not forward this command to other machines.
    const remote =
      machine === undefined
        ? undefined
        : (sshMachine(machine, this.#fleet.settings) ?? fail('no-such-machine', { name: machine }))
    const id = randomUUID()
    const stream = new PaneStream(remote?.command(['herdr', ...args]) ?? [herdr.program, ...args], herdr.env, () =>
      this.#open.delete(id),
    )
    this.#open.set(id, { stream, paneId: pane.pane_id, machine, control })
    signal.addEventListener('abort', () => stream.close())
    return id
  }

  take(id: string): ReturnType<PaneStream['take']> {
    return this.#open.get(id)?.stream.take() ?? Promise.resolve({ frames: [], ended: '' })
  }

  async input(id: string, input: PaneInput): Promise<void> {
    const open = this.#open.get(id)
    if (!open?.control) return
    const { stream, paneId, machine } = open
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
      .paste(paneId, text)
      .catch((error: unknown) => (error instanceof NotConnected ? type() : Promise.reject(error)))
  }
}
