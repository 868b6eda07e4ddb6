import { useCallback, useState, type ReactNode } from 'react'
import styles from './lines.module.css'
import { batchStarts, guessedHeight, piecesOf } from './pieces.ts'

/**
 * A text of any length, of which only the pieces in sight are laid out. Its two ends always are, so that they join
 * what stands beside them, and what follows it can be scrolled to exactly.
 */
export function LongText({ text }: { text: string }): ReactNode {
  const pieces = piecesOf(text)
  if (pieces.length <= 3) return text
  return (
    <>
      {pieces[0]}
      {pieces.slice(1, -2).map((piece, index) => (
        <span key={index} className={styles.piece} style={{ containIntrinsicHeight: guessedHeight(piece) }}>
          {piece}
        </span>
      ))}
      {pieces.slice(-2).join('')}
    </>
  )
}

interface LinesProps<Line> {
  lines: Line[]
  plain: (line: Line) => string
  draw: (line: Line, index: number) => ReactNode
}

/** Lines that take several elements each. Those out of sight are one piece of text until they are scrolled to. */
export function Lines<Line>({ lines, plain, draw }: LinesProps<Line>): ReactNode {
  const starts = batchStarts(lines.map(plain))
  return starts.map((from, batch) => (
    <Batch key={from} from={from} lines={lines.slice(from, starts[batch + 1])} plain={plain} draw={draw} />
  ))
}

function Batch<Line>({ from, lines, plain, draw }: LinesProps<Line> & { from: number }): ReactNode {
  const [isSeen, setSeen] = useState(from === 0)
  const watch = useCallback((element: HTMLDivElement) => {
    const reveal = (event: Event): void => {
      if (!(event as ContentVisibilityAutoStateChangeEvent).skipped) setSeen(true)
    }
    element.addEventListener('contentvisibilityautostatechange', reveal)
    return () => element.removeEventListener('contentvisibilityautostatechange', reveal)
  }, [])
  if (isSeen) return lines.map((line, index) => draw(line, from + index))
  const text = lines.map(plain).join('\n')
  return (
    <div ref={watch} className={styles.unseen} style={{ containIntrinsicHeight: guessedHeight(text) }}>
      <LongText text={text} />
    </div>
  )
}
