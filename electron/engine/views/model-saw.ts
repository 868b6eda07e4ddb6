import type { Role } from '#shared/explain.ts'
import { partitionPoint } from '#shared/sorted.ts'
import type { Block, Body } from '../log/events/event.ts'
import type { Log } from '../log/log.ts'
import { onBranch } from '../log/model/branches.ts'
import type { Session } from '../log/model/session.ts'
import { NO_ROW, type Entries } from '../log/model/surface.ts'
import { bodyAt } from './texts.ts'

/** Where a message is, in the log and in the ledger. */
export interface MessagePlace {
  position: number
  seq: number
  /** Absent for a message without a row of its own, such as an answer that only calls tools. */
  rowId: number | undefined
}

export interface SeenMessage extends MessagePlace {
  role: Role
  /** The tool of a result, or the source of injected context. */
  source: string | undefined
  /** As the model was given them: a pruned result is the short one. */
  blocks: Block[]
}

export interface Sight {
  /** The model, the tools and, before format 3, the system prompt. Later formats have that among the messages. */
  header: (Extract<Body, { kind: 'request' }> & { position: number }) | undefined
  /** In the model's order. `readMessage` gives the text of one. */
  messages: MessagePlace[]
}

/**
 * What a request that was made just before a line was given: the messages that had survived compaction and pruning
 * until then, inherited ones included. Without a line, it is what the model sees now. It reads one line of the file.
 */
export function whatModelSaw(log: Log, before = log.lineCount): Sight {
  const { session } = log
  const { headers } = session.surface
  const position = headers[partitionPoint(headers, (at) => at < before) - 1]
  const request = log.bodies(position).find((body) => body.kind === 'request')
  return {
    header: request && { ...request, position: position! },
    messages: surfaceBefore(session, before).filter(onBranch(session, before)),
  }
}

export function readMessage(log: Log, place: MessagePlace): SeenMessage {
  const body = bodyAt(log, place.position)
  const row = log.session.rows[place.rowId ?? NO_ROW]
  const source = body && 'source' in body ? body.source : row?.kind === 'call' ? row.tool : undefined
  const role = source === 'system-prompt' ? 'system' : ((body && ROLES[body.kind]) ?? 'injected')
  return {
    ...place,
    role,
    source: role === 'system' ? undefined : source,
    blocks: body && 'blocks' in body ? body.blocks : [],
  }
}

const ROLES: Partial<Record<Body['kind'], Role>> = {
  prompt: 'user',
  relayed: 'user',
  answer: 'assistant',
  result: 'tool',
  checkpoint: 'summary',
}

/** Of an answer's two entries, the second is kept: its text, where the first is its reasoning. */
export function placesOf({ seqs, positions, rowIds }: Entries): MessagePlace[] {
  return positions.flatMap((position, index) => {
    const rowId = rowIds[index] === NO_ROW ? undefined : rowIds[index]
    return position === positions[index + 1] ? [] : { position, seq: seqs[index]!, rowId }
  })
}

/** Takes back the replacements that came later, the latest first, and then the messages that did. */
function surfaceBefore({ surface }: Session, before: number): MessagePlace[] {
  const entries: Entries = { seqs: [...surface.seqs], positions: [...surface.positions], rowIds: [...surface.rowIds] }
  for (const { index, added, removed } of surface.replacements
    .filter(({ position }) => position >= before)
    .toReversed()) {
    for (const column of ['seqs', 'positions', 'rowIds'] as const) {
      const list = entries[column]
      // A pruned result swaps one entry, and there can be thousands. A compaction has too many to spread.
      if (added === 1 && removed[column].length === 1) list[index] = removed[column][0]!
      else entries[column] = list.slice(0, index).concat(removed[column], list.slice(index + added))
    }
  }
  return placesOf(entries).filter(({ position }) => position < before)
}
