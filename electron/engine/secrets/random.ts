import type { Span } from './values.ts'

/** Keys of no known shape, which only their randomness gives away. */

const RUN = /[\w+/-]{24}[\w+/-]*={0,2}/g
const PATH = /^\/?(?:[a-z_-]{3,32}\/){2}/
const PART = /[^/]{24}[^/]*/g
/** Hashes, commits and ids are random too, and are how a reader finds a thing again. */
const PUBLIC = /^(?:[\da-f-]{1,128}$|sha(?:1|256|384|512)-|(?:call|toolu|msg|req|resp|chatcmpl|rs|fc|ses|prt)[-_])/i
const LONG_HEX = /[\da-f]{129}/i
const CHARACTER_CLASSES = [/[a-z]/, /[A-Z]/, /\d/]
/** Paths and names have more kinds of character than a short key, so one with separators needs more. */
const RANDOM_BITS_PER_CHAR = { hex: 3.5, unbroken: 3.75, separated: 4.25 }
/** A text has at most log2 of its length in bits per character, and a short key stays this close to that. */
const RANDOM_SHORTFALL_BITS = 0.65
const WORD = /[A-Z]?[a-z]{3,}|(?<=^|[/_-])(?:[A-Z]{3,12}|[\da-f]{4,64})(?=[/_-]|$)/g
/** A path or a long name is mostly words and numbers. */
const WORDY_SHARE = 0.65
/** A long run is judged by its two ends. */
const SAMPLE_CHARS = 512

function bitsPerChar(run: string): number {
  const counts = Map.groupBy(run, (char) => char).values()
  return counts.reduce((bits, { length }) => bits - (length / run.length) * Math.log2(length / run.length), 0)
}

function isWordy(run: string): boolean {
  const isSayable = (word: string): boolean => /[aeiouy]/i.test(word) && !/[^aeiouy]{5}/i.test(word)
  const words = (run.match(WORD) ?? []).filter((word) => /\d/.test(word) || isSayable(word))
  return words.join('').length >= WORDY_SHARE * run.replace(/[/_-]/g, '').length
}

function looksRandom(whole: string): boolean {
  if (PUBLIC.test(whole)) return false
  const run = whole.length > 2 * SAMPLE_CHARS ? whole.slice(0, SAMPLE_CHARS) + whole.slice(-SAMPLE_CHARS) : whole
  if (LONG_HEX.test(run)) return bitsPerChar(run) >= RANDOM_BITS_PER_CHAR.hex
  const leastBits = Math.min(
    RANDOM_BITS_PER_CHAR[/[/_-]/.test(run) ? 'separated' : 'unbroken'],
    Math.log2(run.length) - RANDOM_SHORTFALL_BITS,
  )
  return CHARACTER_CLASSES.every((kind) => kind.test(run)) && bitsPerChar(run) >= leastBits && !isWordy(run)
}

export function* randomRuns(text: string): Generator<Span> {
  for (const { 0: run, index } of text.matchAll(RUN)) {
    if (!PATH.test(run) && looksRandom(run)) yield { start: index, end: index + run.length }
    else if (run.includes('/')) {
      // A key can be one part of a long path.
      for (const { 0: part, index: offset } of run.matchAll(PART))
        if (looksRandom(part)) yield { start: index + offset, end: index + offset + part.length }
    }
  }
}
