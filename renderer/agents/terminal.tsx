import { Terminal as Xterm } from '@xterm/xterm'
import '@xterm/xterm/css/xterm.css'
import { useEffect, useEffectEvent, useRef, useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { ASSUMED_COLUMNS, type PaneMode } from '#shared/agents.ts'
import { toProblem } from '#shared/errors.ts'
import { attempt } from '../window/notices.ts'
import { problemText } from '../locales/words.ts'
import { Stopped } from './live-pane.tsx'
import { PaneFeed } from './pane-feed.ts'
import { PANE_COLOURS } from './pane-lines.ts'
import styles from './terminal.module.css'

/** A wide pane scrolls sideways, rather than shrink its text past reading. */
const FONT_PX = { least: 12, most: 14 }
const CHARACTER_WIDTH_EM = 0.6
const PADDING_PX = 8

/** An agent's pane under the user's control, cell for cell. */
export default function Terminal({ agentId, onRelease }: { agentId: string; onRelease: () => void }): ReactNode {
  const { t } = useTranslation()
  const view = useRef<HTMLDivElement>(null)
  const [ended, setEnded] = useState<{ reason: string; needsResize?: boolean }>()
  const [opening, setOpening] = useState<{ mode: PaneMode }>({ mode: 'control' })
  const release = useEffectEvent(onRelease)

  useEffect(() => {
    const element = view.current!
    const xterm = new Xterm({
      fontFamily: getComputedStyle(element).getPropertyValue('--mono'),
      theme: PANE_COLOURS,
      scrollback: 0,
      minimumContrastRatio: 4.5,
      // Following a link that an agent printed is not the terminal's to offer.
      linkHandler: { activate() {} },
    })
    xterm.open(element)
    const fit = (): void => {
      const fitting = Math.floor((element.clientWidth - 2 * PADDING_PX) / xterm.cols / CHARACTER_WIDTH_EM)
      xterm.options.fontSize = Math.max(FONT_PX.least, Math.min(FONT_PX.most, fitting))
      showLastLine(xterm, element)
    }
    const resizes = new ResizeObserver(fit)
    resizes.observe(element)
    resizes.observe(xterm.element!)

    const feed = new PaneFeed(agentId, opening.mode)
    feed
      .play(xterm, () => {
        setEnded(undefined)
        if (!element.matches(':hover')) showLastLine(xterm, element)
      })
      .then(
        (reason) => setEnded(reason === undefined ? undefined : { reason }),
        (error: unknown) => {
          const problem = toProblem(error)
          setEnded({ reason: problemText(problem).message, needsResize: problem.reason === 'pane-size-unknown' })
        },
      )

    xterm.attachCustomKeyEventHandler((event) => {
      const isRelease = event.ctrlKey && event.key === ']'
      if (isRelease) release()
      // Ctrl+V is left to the browser, which makes a paste of it.
      return !isRelease && !(event.ctrlKey && event.key.toLowerCase() === 'v')
    })
    const listening = new AbortController()
    const options = { capture: true, signal: listening.signal }
    xterm.onData((text) => attempt(feed.send({ text })))
    element.addEventListener(
      'paste',
      (event) => {
        event.preventDefault()
        event.stopPropagation()
        attempt(feed.send({ paste: event.clipboardData!.getData('text') }))
      },
      options,
    )
    element.addEventListener(
      'wheel',
      (event) => {
        // Left to itself, xterm turns the wheel into arrow keys, and the tile would not scroll.
        event.stopPropagation()
        if (event.deltaY) attempt(feed.send({ scroll: 3 * Math.sign(event.deltaY) }))
      },
      options,
    )
    xterm.focus()
    return () => {
      listening.abort()
      resizes.disconnect()
      feed.close()
      xterm.dispose()
    }
  }, [agentId, opening])

  return (
    <>
      <div className={styles.screen}>
        <div ref={view} className={`scroll ${styles.grid}`} tabIndex={-1} />
      </div>
      {ended && (
        <Stopped
          reason={ended.reason}
          label={ended.needsResize ? t('agents.pane.resize', { columns: ASSUMED_COLUMNS }) : undefined}
          onRetry={() => setOpening({ mode: ended.needsResize ? 'resize' : 'control' })}
        />
      )}
    </>
  )
}

/** A pane is often taller than its tile, and what matters is at the end of what it shows. */
function showLastLine({ buffer, rows, element: grid }: Xterm, element: Element): void {
  let last = rows - 1
  while (last > 0 && buffer.active.getLine(last)?.translateToString().trim() === '') last--
  element.scrollTop = ((last + 1) / rows) * grid!.offsetHeight - element.clientHeight + 2 * PADDING_PX
}
