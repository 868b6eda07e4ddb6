import { t as translate } from 'i18next'
import { useEffect, useEffectEvent, useLayoutEffect, useMemo, useRef, useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { isStanding } from '#shared/concerns.ts'
import type { Bar, Timeline as TimelineData } from '#shared/session.ts'
import { useCall } from '../engine/queries.ts'
import { compact, duration, joined } from '../locales/format.ts'
import { useTheme } from '../window/appearance.ts'
import { useKept } from '../window/kept.ts'
import { openChild } from '../window/navigation.ts'
import { useViewing } from '../window/viewing.ts'
import { centred, clampRange, Geometry, LABEL_PX, type Range } from './geometry.ts'
import { Painter } from './paint.ts'
import styles from './timeline.module.css'
import { useGestures } from './use-gestures.ts'

export function Timeline(): ReactNode {
  const { t } = useTranslation()
  const { key, rowId: selected, inherited, isLoaded } = useViewing()
  const frame = useRef<HTMLDivElement>(null)
  const [width, setWidth] = useState(0)
  const [range, setRange] = useKept<Range | undefined>('zoom', undefined)
  const concerns = useCall('concerns', [key]).data?.concerns ?? []
  const flagged = concerns.filter(isStanding).map(({ rowId }) => rowId)
  const query = { range, widthPx: width - LABEL_PX, inherited, selected, flagged }
  const { data: logged, isPlaceholderData } = useCall('timeline', query.widthPx > 0 ? [key, query] : undefined)
  const data = useMemo(() => (logged && isLoaded ? asRunning(logged) : logged), [logged, isLoaded])

  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(Math.floor(entry!.contentRect.width)))
    observer.observe(frame.current!)
    return () => observer.disconnect()
  }, [])

  // The view follows a new selection, but lets the user pan away from it.
  const answered = isPlaceholderData || !data ? undefined : selected
  const [followed, setFollowed] = useKept<number | undefined>('zoom followed', undefined)
  const follow = useEffectEvent(() => {
    const place = data?.selected
    if (answered === undefined || answered === followed) return
    setFollowed(answered)
    if (range && place && (place.to < range[0] || place.from > range[1]))
      setRange(clampRange(centred(range, place.from), data.length))
  })
  useEffect(() => follow(), [answered])

  const hasBars = data && data.length > 0 && Object.values(data.tracks).some(Boolean)
  return (
    <div ref={frame} className={styles.timeline} data-loading={data ? undefined : ''}>
      {hasBars && (
        <Canvas
          timeline={data}
          range={range && clampRange(range, data.length)}
          width={width}
          onRange={(next) => setRange(clampRange(next, data.length))}
        />
      )}
      {hasBars && range && (
        <button
          className={`link ${styles.fit}`}
          aria-label={t('timeline.fitWhole')}
          onClick={() => setRange(undefined)}
        >
          {t('timeline.fit')}
        </button>
      )}
      {data && !hasBars && <p className="dim">{t('timeline.noTimes')}</p>}
    </div>
  )
}

/** A call without an end is no cause for doubt while it runs. */
function asRunning(timeline: TimelineData): TimelineData {
  const bars = timeline.bars.map((bar): Bar => (bar.isOpen ? { ...bar, tone: 'running' } : bar))
  return { ...timeline, bars, marks: timeline.marks.filter(({ isOpen }) => !isOpen) }
}

interface CanvasProps {
  timeline: TimelineData
  range: Range | undefined
  width: number
  onRange: (range: Range) => void
}

function Canvas({ timeline, range, width, onRange }: CanvasProps): ReactNode {
  const { t, i18n } = useTranslation()
  const theme = useTheme()
  const { select } = useViewing()
  const canvas = useRef<HTMLCanvasElement>(null)
  const [from, to] = range ?? [0, timeline.length]
  const geometry = useMemo(() => new Geometry(timeline, [from, to], width), [timeline, from, to, width])
  const { handlers, hover } = useGestures({
    canvas,
    geometry,
    onRange,
    onPick: ({ rowId }) => select(rowId),
    onOpen(bar) {
      const margin = (bar.to - bar.from) / 10
      if (bar.childKey === undefined) onRange([bar.from - margin, bar.to + margin])
      else openChild(bar.childKey)
    },
  })
  useEffect(() => new Painter(canvas.current!, geometry).paint(), [geometry, theme, i18n.language])

  return (
    <>
      <canvas
        ref={canvas}
        role="img"
        aria-label={t('timeline.label')}
        data-pointing={hover && ''}
        style={{ width, height: geometry.height }}
        {...handlers}
      />
      {hover && (
        <div
          className={`clip ${styles.tooltip}`}
          style={{
            top: hover.y + 28,
            ...(hover.x < width / 2 ? { left: hover.x + 16 } : { right: width - hover.x + 16 }),
          }}
        >
          {describe(hover.bar)}
        </div>
      )}
    </>
  )
}

function describe({ lane, label, durationMs, from, split, value = 0, merged }: Bar): string {
  const more = merged && translate('timeline.merged', { count: merged - 1 })
  if (lane === 'context') return translate('counts.tokens', { value: compact(value) })
  if (lane === 'turns') return joined(translate('ledger.turn', { turn: label }), duration(durationMs), more)
  const wait = split !== undefined && translate('timeline.firstToken', { duration: duration(split - from) })
  return joined(duration(durationMs), label, wait, more) || translate(`timeline.lanes.${lane}`)
}
