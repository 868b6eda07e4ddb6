import { patternOf } from '#shared/search.ts'
import type { Log } from '../log/log.ts'
import { Pacer } from '../log/pacer.ts'
import { rowsChangedSince, searchedOutput, searchedText } from './texts.ts'

/** Finds a text in a log's rows. Asked again after the log has grown, it looks only at what is new. */
export class Finder {
  readonly text: string
  readonly #log: Log
  readonly #pattern: RegExp
  readonly #found = new Set<number>()
  #searchedLines = 0

  constructor(log: Log, text: string) {
    this.text = text
    this.#log = log
    this.#pattern = patternOf([text])
  }

  async find(signal: AbortSignal): Promise<number[]> {
    const log = this.#log
    const pacer = new Pacer(signal)
    const lines = log.lineCount
    for (const row of rowsChangedSince(log, this.#searchedLines)) {
      const holds = (text: string): boolean => this.#pattern.test(text)
      if (
        (row.kind === 'call' && holds(row.tool)) ||
        holds(searchedText(log, row)) ||
        holds(searchedOutput(log, row))
      ) {
        this.#found.add(row.id)
      }
      if (pacer.isDue) await pacer.pause()
    }
    this.#searchedLines = lines
    return [...this.#found].toSorted((a, b) => a - b)
  }
}
