import { useQuery } from '@tanstack/react-query'
import { createBirpc, type BirpcReturn } from 'birpc'
import type { ReactNode } from 'react'
import styles from './code.module.css'
import type { Highlighter, Token } from './highlighter.worker.ts'

/** More is shown plain, as one piece of text. */
const HIGHLIGHTED_CHARS = 30_000

let highlighter: BirpcReturn<Highlighter> | undefined

/** Grammars are slow to load and can crawl on odd text, so they run in a worker that starts on first use. */
function startHighlighter(): BirpcReturn<Highlighter> {
  const worker = new Worker(new URL('highlighter.worker.ts', import.meta.url), { type: 'module' })
  return createBirpc<Highlighter>(
    {},
    {
      post: (message) => worker.postMessage(message),
      on: (listener) => worker.addEventListener('message', ({ data }) => listener(data)),
    },
  )
}

export function Code({ text, language, firstLine }: { text: string; language: string; firstLine?: number }): ReactNode {
  const isSmall = text.length <= HIGHLIGHTED_CHARS
  const { data: tokens } = useQuery({
    queryKey: ['highlight', text, language],
    queryFn: () => (highlighter ??= startHighlighter()).highlight(text, language),
    enabled: isSmall && language !== '',
  })
  if (!isSmall && firstLine === undefined) return <pre className={`mono selectable ${styles.box}`}>{text}</pre>

  const lines = tokens ?? text.split(/\r?\n/).map((line): Token[] => [[line]])
  const numbering = firstLine === undefined ? undefined : { counterReset: `line ${firstLine - 1}` }
  return (
    <pre className={`mono selectable ${styles.box}`} data-numbered={numbering && ''} style={numbering}>
      {lines.map((line, index) => (
        <div key={index}>
          {line.map(([piece, light, dark], at) => (
            <span key={at} style={light ? { color: `light-dark(${light}, ${dark})` } : undefined}>
              {piece}
            </span>
          ))}
          {'\n'}
        </div>
      ))}
    </pre>
  )
}
