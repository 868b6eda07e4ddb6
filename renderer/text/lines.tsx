import { useCallback, useState, type ReactNode } from 'react'
import styles from './lines.module.css'

const BATCH_LINES = 100

interface LinesProps<Line> {
  lines: Line[]
  plain: (line: Line) => string
  draw: (line: Line, index: number) => ReactNode
}

/** Lines that take several elements each. Those out of sight are one piece of text until they are scrolled to. */
export function Lines<Line>({ lines, plain, draw }: LinesProps<Line>): ReactNode {
  const starts = Array.from({ length: Math.ceil(lines.length / BATCH_LINES) }, (_, batch) => batch * BATCH_LINES)
  return starts.map((from) => (
    <Batch key={from} from={from} lines={lines.slice(from, from + BATCH_LINES)} plain={plain} draw={draw} />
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
  return (
    <div ref={watch} className={styles.unseen} style={{ containIntrinsicHeight: `${lines.length}lh` }}>
      {lines.map(plain).join('\n')}
    </div>
  )
}
