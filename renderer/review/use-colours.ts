import { useEffect, useMemo, useState } from 'react'
import { highlight } from '../text/highlight.ts'
import type { Token } from '../text/tokens.ts'
import type { Entry, Line } from './patch.ts'
import { withoutReturn } from './pieces.ts'

const BATCH = { lines: 150, chars: 30_000 }

/** For each line, those that are coloured along with it: a run of one version of the file, which is code that parses. */
function batchesOf(entries: Entry[]): Map<Line, Line[]> {
  const batches = new Map<Line, Line[]>()
  for (const side of ['old', 'new'] as const) {
    let [batch, chars]: [Line[], number] = [[], 0]
    for (const entry of entries) {
      // A blank line is seldom inside a string or a comment, so it is the better place to cut.
      const isFull = batch.length >= BATCH.lines * (batch.at(-1)?.text.trim() === '' ? 1 : 2) || chars > BATCH.chars
      if (entry.sign === 'gap' || isFull) [batch, chars] = [[], 0]
      if (entry.sign === 'gap' || entry[side] === undefined || entry.text.length > BATCH.chars) continue
      batch.push(entry)
      chars += entry.text.length
      batches.set(entry, batch)
    }
  }
  return batches
}

/** Colours the lines in sight, and those near them, so that a long file costs no more than a short one. */
export function useColours(path: string, entries: Entry[], inSight: Line[]): (line: Line) => Token[] | undefined {
  const batches = useMemo(() => batchesOf(entries), [entries])
  const [known] = useState(() => new WeakMap<Line, Token[]>())
  const [done, setDone] = useState<Line[][]>([])
  const wanted = inSight.map((line) => batches.get(line)).find((batch) => batch && !done.includes(batch))
  useEffect(() => {
    if (!wanted) return undefined
    const stop = new AbortController()
    const text = wanted.map((line) => withoutReturn(line.text)).join('\n')
    void highlight(text, path.split('.').at(-1)!, stop.signal).then((lines) => {
      if (stop.signal.aborted) return
      if (lines?.length === wanted.length) wanted.forEach((line, at) => known.set(line, lines[at]!))
      setDone((earlier) => [...earlier, wanted])
    })
    return () => stop.abort()
  }, [wanted, path, known])
  return (line) => known.get(line)
}
