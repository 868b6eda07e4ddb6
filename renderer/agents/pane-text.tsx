import { useLayoutEffect, useRef, useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { Line } from './pane-lines.ts'
import styles from './terminal.module.css'

const NEAR_PX = 4

interface Props {
  lines: Line[]
  /** What is scrolled away may be part of a question, so it is pointed out. */
  isQuestion?: boolean
}

/** A pane's lines, wrapped to the room that there is. It follows their end until the user scrolls away. */
export function PaneText({ lines, isQuestion }: Props): ReactNode {
  const { t } = useTranslation()
  const view = useRef<HTMLDivElement>(null)
  const [hidden, setHidden] = useState<'above' | 'below'>()
  const measure = (): void => {
    const { scrollTop, scrollHeight, clientHeight } = view.current!
    // The view is laid out from its end, so scrollTop is 0 there and negative above.
    const isCutAbove = scrollHeight - clientHeight + scrollTop > NEAR_PX
    setHidden(scrollTop < -NEAR_PX ? 'below' : isCutAbove ? 'above' : undefined)
  }
  useLayoutEffect(() => {
    if (!isQuestion) return undefined
    const resizes = new ResizeObserver(measure)
    for (const element of [view.current!, view.current!.firstElementChild!]) resizes.observe(element)
    return () => resizes.disconnect()
  }, [isQuestion])

  return (
    <div className={styles.screen}>
      <div ref={view} className={`scroll selectable ${styles.text}`} tabIndex={0} onScroll={measure} data-pane-text>
        <div>
          {lines.map(({ row, runs, isRule }) => (
            <div key={row} className={isRule ? styles.rule : runs.length === 0 ? styles.gap : undefined}>
              {runs.map(({ text, style, isTail }, index) => (
                <span key={index} className={isTail && styles.tail} style={style}>
                  {text}
                </span>
              ))}
            </div>
          ))}
        </div>
      </div>
      {hidden && (isQuestion || hidden === 'below') && (
        <button
          className={styles.more}
          data-side={hidden}
          onClick={() => view.current!.scrollTo({ top: hidden === 'above' ? -0.8 * view.current!.clientHeight : 0 })}
        >
          {t(`agents.pane.more.${hidden}`)}
        </button>
      )}
    </div>
  )
}
