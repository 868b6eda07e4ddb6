import { useEffect, useState, type ReactNode } from 'react'
import styles from './code.module.css'
import { highlight } from './highlight.ts'
import type { Token } from './highlighter.worker.ts'
import { Lines, LongText } from './lines.tsx'

/** More is shown without colours. */
const HIGHLIGHTED_CHARS = 30_000

function textOf(line: Token[]): string {
  return line.map(([piece]) => piece).join('')
}

/** While a text grows, what was there keeps its colours until the new ones come. */
function coloured(line: string, tokens: Token[] = []): Token[] {
  const known = textOf(tokens)
  if (!line.startsWith(known)) return [[line]]
  return line === known ? tokens : [...tokens, [line.slice(known.length)]]
}

function drawLine(line: Token[], index: number, firstLine: number | undefined): ReactNode {
  return (
    <div key={index} data-line={firstLine === undefined ? undefined : firstLine + index}>
      {line.map(([piece, light, dark], at) => (
        <span key={at} style={light ? { color: `light-dark(${light}, ${dark})` } : undefined}>
          <LongText text={piece} />
        </span>
      ))}
      {'\n'}
    </div>
  )
}

export function Code({ text, language, firstLine }: { text: string; language: string; firstLine?: number }): ReactNode {
  const isColoured = text.length <= HIGHLIGHTED_CHARS && language !== ''
  const [tokens, setTokens] = useState<Token[][] | null>(null)
  useEffect(() => {
    const stop = new AbortController()
    if (isColoured) void highlight(text, language, stop.signal).then((found) => stop.signal.aborted || setTokens(found))
    return () => stop.abort()
  }, [isColoured, text, language])
  const lines = text.split(/\r?\n/).map((line, index) => coloured(line, isColoured ? tokens?.[index] : undefined))
  return (
    <pre className={`mono selectable ${styles.box}`} data-logged>
      <Lines lines={lines} plain={textOf} draw={(line, index) => drawLine(line, index, firstLine)} />
    </pre>
  )
}
