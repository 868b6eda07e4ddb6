import { z } from 'zod'
import { fail } from '#shared/errors.ts'
import { parseJson } from '../../json.ts'
import type { Fleet } from '../fleet.ts'
import { HERE, sshMachine, type Machine } from '../machine.ts'
import { run } from '../run.ts'
import type { Pane } from './records.ts'

/** How `herdr terminal session` is run. herdr does not forward it, so for another machine it is run there. */

export interface Size {
  columns: number
  rows: number
}

const TIMEOUT_MS = 20_000
const SAVED_MACHINES = z.array(z.object({ id: z.string(), label: z.string(), session: z.string().nullish() }))

/**
 * An observer ignores its input, and learns that its reader is dead only at the pane's next repaint. This ends it when
 * that input closes, as it does however the app or the connection ends.
 */
const UNTIL_INPUT_ENDS = 'exec 3<&0; { cat <&3; kill $$; } >/dev/null 2>&1 & exec "$@" </dev/null 3<&-'
const SIZE_OF_TERMINAL = 'stty size < "/dev/$(ps -o tty= -p "$1" | tr -d " ")"'

function hostOf({ settings }: Fleet, machine: string | undefined): Machine {
  return machine === undefined ? HERE : (sshMachine(machine, settings) ?? fail('no-such-machine', { name: machine }))
}

/** A saved machine is one of the sessions on its host. */
async function herdrOn(fleet: Fleet, machine: string | undefined): Promise<string[]> {
  const { program } = fleet.herdr(machine)
  if (machine === undefined) return [program]
  const { stdout, stderr } = await run([program, 'machine', 'list', '--json'], { timeoutMs: TIMEOUT_MS })
  const all =
    SAVED_MACHINES.safeParse(parseJson(String(stdout))).data ??
    fail('herdr-garbled', { detail: stderr.trim() || 'machine list' })
  const saved = all.find(({ id, label }) => id === machine || label === machine)
  return ['herdr', '--session', (saved ?? fail('no-such-machine', { name: machine })).session ?? 'default']
}

export async function sessionCommand(
  fleet: Fleet,
  machine: string | undefined,
  pane: Pane,
  mode: 'observe' | 'control',
  { columns, rows }: Size,
): Promise<string[]> {
  const host = hostOf(fleet, machine)
  const size = ['--cols', String(columns), '--rows', String(rows)]
  const argv = [...(await herdrOn(fleet, machine)), 'terminal', 'session', mode, pane.terminal_id, ...size]
  // A controller ends with its input, and Windows ends a program's children with it.
  const endsByItself = mode === 'control' || (host.isHere && process.platform === 'win32')
  return host.command(endsByItself ? argv : ['sh', '-c', UNTIL_INPUT_ENDS, 'sh', ...argv])
}

/** herdr tells no pane's true width, so the system is asked. Undefined where that cannot be done, as on Windows. */
export async function trueSize(fleet: Fleet, machine: string | undefined, pane: Pane): Promise<Size | undefined> {
  const pid = await fleet.herdr(machine).shellPid(pane.pane_id)
  if (pid === undefined) return undefined
  const { stdout } = await hostOf(fleet, machine).run(['sh', '-c', SIZE_OF_TERMINAL, 'sh', String(pid)], {
    timeoutMs: TIMEOUT_MS,
  })
  const [rows, columns] = String(stdout).split(' ').map(Number)
  // If herdr runs in a container, the same number is another process here.
  return rows && columns && rows === pane.scroll?.viewport_rows ? { columns, rows } : undefined
}
