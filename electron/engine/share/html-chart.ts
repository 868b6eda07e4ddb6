import type { Chart, Span, Target } from './document.ts'
import { element, type Child, type Markup } from './markup.ts'

const TRACK_PX = 16
const CONTEXT_PX = 30
const LEAST_WIDTH = 0.002
/** A later time has no room for its digits. */
const LAST_TICK = 0.9

function percent(share: number): string {
  return `${Number((100 * share).toFixed(2))}%`
}

function shape(tag: string, attributes: Parameters<typeof element>[1], label: Span[], to?: Target): Markup {
  const drawn = element(tag, attributes, element('title', {}, label.map(({ text }) => text).join(' · ')))
  return to ? element('a', { href: `#${to}`, tabindex: -1 }, drawn) : drawn
}

function lane(name: string, label: string, heightPx: number, shapes: Child): Child {
  return [element('span', {}, label), element('svg', { class: `lane-${name}`, height: heightPx }, shapes)]
}

/** Drawn in shares of its width, so that it fits any window. Everything in it is also said in the rows. */
export function chart({ lanes, gaps, flags, ticks }: Chart): Markup {
  const idle = gaps.map(({ from, to, label }) =>
    shape('rect', { class: 'idle', x: percent(from), width: percent(to - from), height: '100%' }, [label]),
  )
  const rows = lanes.map(({ lane: name, label, tracks, bars }) => {
    const trackPx = name === 'context' ? CONTEXT_PX : TRACK_PX
    // What went wrong is drawn last, so that nothing covers it.
    const ordered = bars.toSorted((a, b) => Number(a.tone === 'failed') - Number(b.tone === 'failed'))
    const shapes = ordered.map(({ from, to, track, height, tone, row, label: about }) => {
      const heightPx = Math.max(1, Math.round((trackPx - 4) * height))
      const place = { x: percent(from), y: (track + 1) * trackPx - 2 - heightPx }
      const size = {
        width: percent(Math.max(LEAST_WIDTH, to - from) + (name === 'context' ? LEAST_WIDTH : 0)),
        height: heightPx,
      }
      return shape('rect', { class: tone, ...place, ...size }, about, row)
    })
    return lane(name, label.text, tracks * trackPx, [idle, shapes])
  })
  const marks = flags.map(({ at, row, label }) => shape('circle', { cx: percent(at), cy: 5, r: 4 }, [label], row))
  const times = ticks
    .filter(({ at }) => at <= LAST_TICK)
    .map(({ at, label }) => element('text', { x: percent(at), y: 14 }, label.text))
  const above = flags.length > 0 && lane('flags', '', 11, marks)
  return element('div', { class: 'chart', 'aria-hidden': 'true' }, above, rows, lane('ticks', 'UTC', 18, times))
}
