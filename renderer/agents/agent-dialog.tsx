import { Terminal as Xterm } from '@xterm/xterm'
import { useEffect, useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { AgentRow, Dialog } from '#shared/agents.ts'
import { toProblem } from '#shared/errors.ts'
import { api } from '../engine/api.ts'
import { refetch, useCall } from '../engine/queries.ts'
import { Button } from '../ui/button.tsx'
import { Refusal } from '../ui/refusal.tsx'
import { attempt } from '../window/notices.ts'
import { linesOf, plainLines, type Line } from './pane-lines.ts'
import { PaneText } from './pane-text.tsx'
import styles from './terminal.module.css'

const KEYS = { left: '←', up: '↑', down: '↓', right: '→', esc: 'Esc', enter: 'Enter' }
const ANSWERS = new Set(['esc', 'enter'])
/** A click that comes sooner was meant for whatever was there before. */
const READING_MS = 600

/** Once one dialog is answered, the next can slide under the pointer, in time for a double click's second half. */
let answeredAtMs = -Infinity

function isRepeat(): boolean {
  const lastMs = answeredAtMs
  answeredAtMs = performance.now()
  return answeredAtMs - lastMs < READING_MS
}

interface Shown {
  lines: Line[]
  cutOff: string[]
  stamp: string
}

/** The lines and their stamp change together, so that an answer names what was on the page. */
function useShown(dialog: Dialog | undefined): Shown | undefined {
  const [shown, setShown] = useState<Shown>()
  useEffect(() => {
    if (!dialog) return undefined
    const rows = dialog.styled.split('\n')
    // No character is wider than two cells.
    const cols = 2 * Math.max(1, ...rows.map(({ length }) => length))
    const screen = new Xterm({ cols, rows: rows.length, convertEol: true })
    let isCurrent = true
    screen.write(dialog.styled, () => {
      if (isCurrent) setShown({ lines: linesOf(screen.buffer.active), cutOff: dialog.cutOff, stamp: dialog.stamp })
      screen.dispose()
    })
    return () => {
      isCurrent = false
    }
  }, [dialog])
  return shown
}

/** What an agent asks, whole, above the keys that answer it. */
export default function AgentDialog({ agent: { id, pane } }: { agent: AgentRow }): ReactNode {
  const { t } = useTranslation()
  const { data, error } = useCall('dialog', [id])
  const shown = useShown(data)
  const stamp = shown?.stamp
  const [readStamp, setReadStamp] = useState<string>()
  const [isSending, setSending] = useState(false)
  useEffect(() => {
    const timer = setTimeout(() => setReadStamp(stamp), READING_MS)
    return () => clearTimeout(timer)
  }, [stamp])

  async function send(key: string): Promise<void> {
    if (ANSWERS.has(key) && isRepeat()) return
    setSending(true)
    try {
      await api.sendKeys(id, [key], stamp!)
    } finally {
      await refetch('dialog')
      setSending(false)
    }
  }

  return (
    <div className={styles.dialog}>
      {error ? <Refusal problem={toProblem(error)} /> : <PaneText lines={shown?.lines ?? []} isQuestion />}
      {!error && shown && shown.cutOff.length > 0 && (
        <div className={styles.cutOff}>
          <p data-tone="unsure">{t('agents.pane.cutOff')}</p>
          <PaneText lines={plainLines(shown.cutOff.join('\n\n'))} isQuestion />
        </div>
      )}
      {pane?.claim === 'ours' && !error && (
        <div className={styles.keys} role="group" aria-label={t('agents.pane.keys')}>
          {Object.entries(KEYS).map(([key, label]) => (
            <Button
              key={key}
              isPending={!stamp || isSending || (ANSWERS.has(key) && readStamp !== stamp)}
              onPress={() => attempt(send(key))}
            >
              {label}
            </Button>
          ))}
        </div>
      )}
    </div>
  )
}
