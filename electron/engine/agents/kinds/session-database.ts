import { sessionsOf, storedText, type StoredSession } from '../../log/databases.ts'
import type { Format } from '../../log/formats/format.ts'
import { fields, items, number, parseJson, string } from '../../json.ts'
import { expandTilde } from '../../places.ts'
import type { Machine } from '../machine.ts'
import type { AgentKind } from './kind.ts'

const ID = /^\w[\w-]*$/
/** Its installer adds its folder only to the PATH of interactive shells, and it may cut short what it prints into a pipe. */
const THROUGH_A_FILE = `PATH="$PATH:$HOME/.local/bin:$HOME/.$1/bin"; cd "$0" && out=$(mktemp) || exit
  "$@" > "$out" && cat "$out"; rm -f "$out"`
/** An export takes a second, and one look at a task reads its transcript several times. A verdict waits longer than this. */
const EXPORT_KEPT_MS = 2000

/** The agent's own commands, which print JSON. */
interface Commands {
  /** Gives `{id, updated}` for the latest sessions of the folder that it runs in. */
  list: string[]
  export: (id: string) => string[]
}

async function ask(machine: Machine, cwd: string, argv: string[]): Promise<unknown> {
  return parseJson(String((await machine.run(['sh', '-c', THROUGH_A_FILE, cwd, ...argv])).stdout))
}

/** For an agent that keeps its sessions in a database, with its credentials. On another machine, the agent reads it for us. */
export function inDatabase(
  logFormat: Format,
  commands: Commands,
): Pick<AgentKind, 'logFormat' | 'locateTranscript' | 'makeTranscript' | 'sessionsSince'> {
  const stored = (id?: string): StoredSession[] =>
    sessionsOf(logFormat, expandTilde(logFormat.transcripts!.ownFolder(process.env)), id)
  const exports = new Map<string, Promise<unknown>>()
  function exportOf(id: string, machine: Machine): Promise<unknown> {
    const forget = (): unknown => setTimeout(() => exports.delete(id), EXPORT_KEPT_MS).unref()
    if (!exports.has(id)) exports.set(id, ask(machine, '.', commands.export(id)).finally(forget))
    return exports.get(id)!
  }
  return {
    logFormat,
    locateTranscript({ value }, machine) {
      // A database that cannot be read is reported with its task, and must not hide the other tasks' transcripts.
      return Promise.try(() => (machine.isHere ? stored(value)[0]?.path : undefined)).catch(() => undefined)
    },
    async makeTranscript({ value }, machine) {
      if (!ID.test(value)) return undefined
      if (machine.isHere) {
        const [session] = stored(value)
        return session && { text: storedText(session.path), modifiedMs: session.modifiedMs }
      }
      const exported = await exportOf(value, machine)
      if (exported === undefined) return undefined
      const records = [...logFormat.document!.recordsOf(exported)]
      const text = Buffer.from(records.map((record) => `${JSON.stringify(record)}\n`).join(''))
      return { text, modifiedMs: records.reduce((latest, { time }) => Math.max(latest, number(time) ?? 0), 0) }
    },
    async sessionsSince(sinceMs, cwd, machine) {
      const sessions = machine.isHere
        ? stored().filter(({ parentId }) => parentId === undefined)
        : items(await ask(machine, cwd, commands.list))
            .map(fields)
            .map(({ id, updated }) => ({ id: string(id) ?? '', modifiedMs: number(updated) ?? 0 }))
      return sessions.filter(({ modifiedMs }) => modifiedMs >= sinceMs).map(({ id }) => ({ kind: 'id', value: id }))
    },
  }
}
