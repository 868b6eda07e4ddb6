import { Terminal as Xterm } from '@xterm/xterm'
import { useEffect, useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { toProblem } from '#shared/errors.ts'
import { problemText } from '../locales/words.ts'
import { PaneFeed } from './pane-feed.ts'
import { linesOf, type Line } from './pane-lines.ts'
import { PaneText } from './pane-text.tsx'
import styles from './terminal.module.css'

/** Watches an agent's pane. It streams for as long as it is mounted. */
export default function LivePane({ agentId }: { agentId: string }): ReactNode {
  const [lines, setLines] = useState<Line[]>([])
  const [ended, setEnded] = useState<string>()
  const [attempts, setAttempts] = useState(0)

  useEffect(() => {
    // It is never put on the page, and only turns repaints into cells.
    const screen = new Xterm({ scrollback: 0 })
    const feed = new PaneFeed(agentId, 'observe')
    feed
      .play(screen, () => {
        setLines(linesOf(screen.buffer.active))
        setEnded(undefined)
      })
      .then(setEnded, (error: unknown) => setEnded(problemText(toProblem(error)).message))
    return () => {
      feed.close()
      screen.dispose()
    }
  }, [agentId, attempts])

  return (
    <>
      <PaneText lines={lines} />
      {ended !== undefined && <Stopped reason={ended} onRetry={() => setAttempts(attempts + 1)} />}
    </>
  )
}

export function Stopped({
  reason,
  onRetry,
  label,
}: {
  reason: string
  onRetry: () => void
  label?: string
}): ReactNode {
  const { t } = useTranslation()
  return (
    <p className={styles.ended}>
      {t('agents.pane.ended')} <span className="dim">{reason}</span>{' '}
      <button className="link" onClick={onRetry}>
        {label ?? t('retry')}
      </button>
    </p>
  )
}
