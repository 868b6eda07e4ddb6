import { Terminal as Xterm } from '@xterm/xterm'
import '@xterm/xterm/css/xterm.css'
import { useEffect, useEffectEvent, useRef, useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { toProblem } from '#shared/errors.ts'
import { attempt } from '../window/notices.ts'
import { problemText } from '../locales/words.ts'
import { PaneFeed } from './pane-feed.ts'
import styles from './terminal.module.css'

/** A narrow tile scrolls sideways, rather than shrink its text past reading. */
const FONT_PX = { least: 9, most: 14 }
const CHARACTER_WIDTH_EM = 0.6
const PADDING_PX = 8

interface Props {
  agentId: string
  hasControl: boolean
  onRelease: () => void
}

/** A live view of an agent's pane. It streams for as long as it is mounted. */
export default function Terminal({ agentId, hasControl, onRelease }: Props): ReactNode {
  const { t } = useTranslation()
  const view = useRef<HTMLDivElement>(null)
  const [ended, setEnded] = useState<string>()
  const [attempts, setAttempts] = useState(0)
  const release = useEffectEvent(onRelease)

  useEffect(() => {
    const element = view.current!
    const xterm = new Xterm({
      fontFamily: getComputedStyle(element).getPropertyValue('--mono'),
      theme: { background: '#0b0c0f', foreground: '#e7e8ec' },
      scrollback: 0,
      minimumContrastRatio: 4.5,
      disableStdin: !hasControl,
      // Following a link that an agent printed is not the terminal's to offer.
      linkHandler: { activate() {} },
    })
    xterm.open(element)
    xterm.textarea!.tabIndex = hasControl ? 0 : -1
    const fit = (): void => {
      const fitting = Math.floor((element.clientWidth - 2 * PADDING_PX) / xterm.cols / CHARACTER_WIDTH_EM)
      xterm.options.fontSize = Math.max(FONT_PX.least, Math.min(FONT_PX.most, fitting))
    }
    const resizes = new ResizeObserver(fit)
    resizes.observe(element)

    const feed = new PaneFeed(agentId, hasControl)
    feed
      .play(async ({ width, height, bytes }) => {
        if (width !== xterm.cols || height !== xterm.rows) {
          xterm.resize(width, height)
          fit()
        }
        await new Promise<void>((resolve) =>
          xterm.write(
            Uint8Array.from(atob(bytes), (byte) => byte.charCodeAt(0)),
            resolve,
          ),
        )
        setEnded(undefined)
        if (!element.matches(':hover')) showLastLine(xterm, element)
      })
      .then(setEnded, (error: unknown) => setEnded(problemText(toProblem(error)).message))

    xterm.attachCustomKeyEventHandler((event) => {
      const isRelease = event.ctrlKey && event.key === ']'
      if (isRelease && hasControl) release()
      // Ctrl+V is left to the browser, which makes a paste of it.
      return hasControl && !isRelease && !(event.ctrlKey && event.key.toLowerCase() === 'v')
    })
    const listening = new AbortController()
    if (hasControl) {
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
        ({ deltaY }) => deltaY && attempt(feed.send({ scroll: 3 * Math.sign(deltaY) })),
        options,
      )
      xterm.focus()
    }
    // Left to itself, xterm turns the wheel into arrow keys, and the tile would not scroll.
    element.addEventListener('wheel', (event) => event.stopPropagation(), { capture: true, signal: listening.signal })
    return () => {
      listening.abort()
      resizes.disconnect()
      feed.close()
      xterm.dispose()
    }
  }, [agentId, hasControl, attempts])

  return (
    <>
      <div ref={view} className={`scroll ${styles.view}`} tabIndex={hasControl ? -1 : 0} />
      {ended !== undefined && (
        <p className={styles.ended}>
          {t('agents.pane.ended')} <span className="dim">{ended}</span>{' '}
          <button className="link" onClick={() => setAttempts(attempts + 1)}>
            {t('retry')}
          </button>
        </p>
      )}
    </>
  )
}

/** A pane is often taller than its tile, and what matters is at the end of what it shows. */
function showLastLine({ buffer, rows }: Xterm, element: Element): void {
  let last = rows - 1
  while (last > 0 && buffer.active.getLine(last)?.translateToString().trim() === '') last--
  element.scrollTop = ((last + 1) / rows) * element.scrollHeight - element.clientHeight + PADDING_PX
}
