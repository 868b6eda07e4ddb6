import { createBirpc, type BirpcReturn } from 'birpc'
import type { Highlighter } from './highlighter.worker.ts'
import type { Token } from './tokens.ts'

/** Includes loading the worker and a grammar on a busy computer. */
const PATIENCE_MS = 10_000

let running: { worker: Worker; calls: BirpcReturn<Highlighter> } | undefined
let turn: Promise<unknown> = Promise.resolve()

function start(): NonNullable<typeof running> {
  const worker = new Worker(new URL('highlighter.worker.ts', import.meta.url), { type: 'module' })
  const calls = createBirpc<Highlighter>(
    {},
    {
      post: (message) => worker.postMessage(message),
      on: (listener) => worker.addEventListener('message', ({ data }) => listener(data)),
      timeout: PATIENCE_MS,
    },
  )
  return { worker, calls }
}

/**
 * The coloured lines of a text, or null where it stays plain. Grammars are slow to load and can crawl on odd text, so
 * they run in a worker, which is replaced if it is stuck. A text that is no longer wanted loses its turn.
 */
export function highlight(text: string, language: string, signal: AbortSignal): Promise<Token[][] | null> {
  const work = async (): Promise<Token[][] | null> => {
    if (signal.aborted) return null
    const { worker, calls } = (running ??= start())
    return calls.highlight(text, language).catch(() => {
      worker.terminate()
      running = undefined
      return null
    })
  }
  return (turn = turn.then(work)) as Promise<Token[][] | null>
}
