import { matchCount, patternOf } from '#shared/search.ts'
import type { Found, LedgerView } from '#shared/session.ts'
import type { Log } from '../log/log.ts'
import { Pacer } from '../log/pacer.ts'
import { sectionsOf } from './detail.ts'
import { SHOWN } from './ledger.ts'
import { rowsChangedSince, searchedOutput, searchedText } from './texts.ts'

/** Finds a text in a log's rows. Asked again after the log has grown, it looks only at what is new. */
export class Finder {
  readonly text: string
  readonly #log: Log
  readonly #pattern: RegExp
  readonly #found = new Map<number, number>()
  #searchedLines = 0

  constructor(log: Log, text: string) {
    this.text = text
    this.#log = log
    this.#pattern = patternOf([text], 'gi')
  }

  async find(filter: LedgerView['filter'], signal: AbortSignal): Promise<Found> {
    const log = this.#log
    const pacer = new Pacer(signal)
    const lines = log.lineCount
    for (const row of rowsChangedSince(log, this.#searchedLines)) {
      const holds = (text: string): boolean => text.search(this.#pattern) >= 0
      if (
        (row.kind === 'call' && holds(row.tool)) ||
        holds(searchedText(log, row)) ||
        holds(searchedOutput(log, row))
      ) {
        // What can be stepped through is what the inspector shows first. A match anywhere else counts once.
        this.#found.set(row.id, Math.max(1, matchCount(sectionsOf(log, row), this.#pattern)))
      }
      if (pacer.isDue) await pacer.pause()
    }
    this.#searchedLines = lines
    return [...this.#found].filter(([rowId]) => SHOWN[filter](log.session.rows[rowId]!)).toSorted(([a], [b]) => a - b)
  }
}
