import type { Format } from '../../log/formats/format.ts'
import type { Machine } from '../machine.ts'
import type { AgentKind } from './kind.ts'

/** An old one may have been compressed. */
const NAMED = /([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})\.jsonl(?:\.zst)?$/
/** Many old tasks may have lost their transcripts, and one search answers for them all. */
const SEARCH_AGAIN_MS = 1000

/** For an agent that keeps each session in a file of its own folder, whose name ends in the session's UUID. */
export function inFiles(logFormat: Format): Pick<AgentKind, 'logFormat' | 'locateTranscript' | 'sessionsSince'> {
  const paths = new Map<string, string>()
  let searchedHereAt = 0

  /** Gives the ids. A subagent's file may repeat its parent's prompts, and comes after it. */
  async function search(machine: Machine, sinceMs?: number): Promise<string[]> {
    const folder = await machine.expand(logFormat.transcripts!.ownFolder(machine.isHere ? process.env : {}))
    const byId = Map.groupBy(
      (await machine.find(folder, '*.jsonl*', sinceMs)).toSorted(),
      (path) => NAMED.exec(path)?.[1],
    )
    return [...byId].flatMap(([id, [path]]) => (id !== undefined && paths.set(id, path!) ? id : []))
  }

  return {
    logFormat,
    async locateTranscript({ kind, value }, machine) {
      if (kind === 'path') return value
      const known = paths.get(value)
      if (known !== undefined && (await machine.stat(known))) return known
      if (known === undefined && machine.isHere && Date.now() - searchedHereAt < SEARCH_AGAIN_MS) return undefined
      paths.delete(value)
      await search(machine)
      if (machine.isHere) searchedHereAt = Date.now()
      return paths.get(value)
    },
    sessionsSince: async (sinceMs, _cwd, machine) =>
      (await search(machine, sinceMs)).map((value) => ({ kind: 'id', value })),
  }
}
