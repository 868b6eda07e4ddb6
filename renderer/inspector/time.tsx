import { Fragment, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { QueuedMessage, TimeSplit } from '#shared/explain.ts'
import type { Summary } from '#shared/session.ts'
import { clock, compact, dateAndTime, duration } from '../locales/format.ts'
import { Segments } from '../ui/choices.tsx'
import { Part } from '../ui/part.tsx'
import { useKept } from '../window/kept.ts'
import { useViewing } from '../window/viewing.ts'
import { Shares } from './shares.tsx'
import styles from './summary.module.css'

/** In the timeline's colours. Time between turns can be days, so it is told beside the bar and not drawn in it. */
const COLOURS = {
  firstToken: 'model-pale',
  streaming: 'model',
  model: 'model',
  tools: 'tool',
  subagents: 'subagent',
  retries: 'warn',
  compaction: 'dim',
  user: 'person',
  harness: 'neutral',
  background: 'busy',
} satisfies Record<Exclude<keyof TimeSplit, 'idle'>, string>

export function WhereTimeWent({ time }: { time: TimeSplit }): ReactNode {
  const { t } = useTranslation()
  const elapsed = Object.values(time).reduce((sum, ms) => sum + ms)
  const shares = (Object.keys(COLOURS) as (keyof typeof COLOURS)[]).map((part) => ({
    label: t(`time.parts.${part}`),
    value: time[part],
    colour: `var(--${COLOURS[part]})`,
  }))
  return (
    elapsed > 0 && (
      <Part label={t('time.title')}>
        <p>
          {time.idle > 0
            ? t('time.withIdle', {
                elapsed: duration(elapsed),
                working: duration(elapsed - time.idle),
                idle: duration(time.idle),
              })
            : t('time.elapsed', { elapsed: duration(elapsed) })}
        </p>
        <Shares shares={shares} format={duration} />
      </Part>
    )
  )
}

export function TopTurns({ turns }: Pick<Summary, 'turns'>): ReactNode {
  const { t } = useTranslation()
  const { jump } = useViewing()
  const [by, setBy] = useKept<keyof Summary['turns']>('top turns', 'byTime')
  if (Math.max(turns.byTime.length, turns.byTokens.length) < 2) return null
  const options = (['byTime', 'byTokens'] as const).map((name) => [name, t(`time.${name}`)] as const)
  return (
    <Part
      label={t('time.turns')}
      action={<Segments label={t('time.turns')} value={by} options={options} onChange={setBy} />}
    >
      {turns[by].map(({ rowId, turn = '?', prompt, durationMs, tokens }) => (
        <button key={rowId} className={styles.call} onClick={() => jump(rowId)}>
          <span className="clip">
            {t('ledger.turn', { turn })} <span className="dim">{prompt}</span>
          </span>
          <span className="dim">
            {by === 'byTime' ? duration(durationMs) : t('counts.tokens', { value: compact(tokens) })}
          </span>
        </button>
      ))}
    </Part>
  )
}

export function TimeByTool({ tools }: Pick<Summary, 'tools'>): ReactNode {
  const { t } = useTranslation()
  const longest = Math.max(1, ...tools.map(({ totalMs }) => totalMs))
  return (
    tools.length > 0 && (
      <Part label={t('summary.time')}>
        <div className={styles.times}>
          {tools.map(({ tool, calls, totalMs }) => (
            <Fragment key={tool}>
              <span className="clip">{tool}</span>
              <span className={styles.meter} style={{ width: `${(100 * totalMs) / longest}%` }} />
              <span className="dim">{t('counts.calls', { count: calls })}</span>
              <span>{totalMs > 0 && duration(totalMs)}</span>
            </Fragment>
          ))}
        </div>
      </Part>
    )
  )
}

export function QueuedMessages({ queued }: { queued: QueuedMessage[] }): ReactNode {
  const { t } = useTranslation()
  const { jump } = useViewing()
  const fate = ({ state, sentAt, readAt }: QueuedMessage): string =>
    state === 'read' && sentAt !== undefined && readAt !== undefined && readAt >= sentAt
      ? t('queued.readAfter', { duration: duration(readAt - sentAt) })
      : t(`queued.states.${state}`)
  return (
    queued.length > 0 && (
      <Part label={t('queued.title')}>
        {queued.map((message, index) => (
          <button
            key={index}
            className={styles.queued}
            disabled={message.rowId === undefined}
            onClick={() => jump(message.rowId)}
          >
            <p className="clip" title={message.preview}>
              {message.preview}
            </p>
            <p className="dim" title={dateAndTime(message.sentAt)}>
              {message.sentAt !== undefined &&
                `${t(`queued.sent.${message.mode}`, { time: clock(message.sentAt) })} · `}
              <span data-tone={message.state === 'read' ? undefined : 'unsure'}>{fate(message)}</span>
            </p>
          </button>
        ))}
      </Part>
    )
  )
}
