import { memo, useEffect, useState, type ReactNode } from 'react'
import styles from './code.module.css'
import { highlight } from './highlight.ts'
import { Lines, LongText } from './lines.tsx'
import type { Token } from './tokens.ts'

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

function isSameToken(one: Token, other: Token): boolean {
  return one[0] === other[0] && one[1] === other[1] && one[2] === other[2]
}

function isSame(line: Token[], other: Token[]): boolean {
  return line.length === other.length && line.every((token, at) => isSameToken(token, other[at]!))
}

/** Colours come from another thread, so a line that has not changed is known only by what it holds. */
const Line = memo(
  function Line({ tokens, number }: { tokens: Token[]; number: number | undefined }): ReactNode {
    return (
      <div data-line={number}>
        {tokens.map(([piece, light, dark], at) => (
          <span key={at} style={light ? { color: `light-dark(${light}, ${dark})` } : undefined}>
            <LongText text={piece} />
          </span>
        ))}
        {'\n'}
      </div>
    )
  },
  (before, now) => before.number === now.number && isSame(before.tokens, now.tokens),
)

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
      <Lines
        lines={lines}
        plain={textOf}
        draw={(line, index) => (
          <Line key={index} tokens={line} number={firstLine === undefined ? undefined : firstLine + index} />
        )}
      />
    </pre>
  )
}
