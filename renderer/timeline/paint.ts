import { t } from 'i18next'
import type { Bar, Tone } from '#shared/session.ts'
import { clock, duration } from '../locales/format.ts'
import { LABEL_PX, MINIMAP_PX, RULER_PX, type Box, type Geometry } from './geometry.ts'

const TONE_COLOURS: Record<Tone, string | undefined> = {
  plain: undefined,
  running: 'busy',
  benign: 'neutral',
  unsure: 'warn',
  damage: 'warn',
  failed: 'failed',
}
const LANE_COLOURS = { turns: 'neutral', model: 'model', tools: 'tool', subagents: 'subagent', context: 'neutral' }

/** Draws a timeline. Its colours are the theme's, read from the canvas's own style. */
export class Painter {
  readonly #pen: CanvasRenderingContext2D
  readonly #geometry: Geometry
  readonly #style: CSSStyleDeclaration
  readonly #colours = new Map<string, string>()

  constructor(canvas: HTMLCanvasElement, geometry: Geometry) {
    this.#geometry = geometry
    this.#style = getComputedStyle(canvas)
    canvas.width = Math.round((LABEL_PX + geometry.plotWidth) * devicePixelRatio)
    canvas.height = Math.round(geometry.height * devicePixelRatio)
    this.#pen = canvas.getContext('2d')!
    this.#pen.scale(devicePixelRatio, devicePixelRatio)
    this.#pen.font = `11px ${this.#style.fontFamily}`
    this.#pen.textBaseline = 'middle'
  }

  paint(): void {
    const { lanes, timeline, plotWidth, minimapY } = this.#geometry
    const pen = this.#pen
    for (const [lane, { y, height }] of lanes) this.#text(t(`timeline.lanes.${lane}`), 0, y + height / 2, 'dim')
    this.#minimap()
    pen.beginPath()
    pen.rect(LABEL_PX, 0, plotWidth, minimapY)
    pen.clip()
    this.#ruler()
    pen.font = `10px ${this.#style.fontFamily}`
    // Failures go on top, so that a neighbour never covers one.
    for (const bar of timeline.bars) if (bar.tone !== 'failed') this.#bar(bar)
    for (const bar of timeline.bars) if (bar.tone === 'failed') this.#bar(bar)
    this.#selection()
    for (const at of timeline.flags) this.#flag(at)
  }

  /** It points down at a concern, from under the ruler. */
  #flag(at: number): void {
    const pen = this.#pen
    const x = Math.round(this.#geometry.x(at)) + 0.5
    pen.fillStyle = this.#colour('warn')
    pen.beginPath()
    pen.moveTo(x - 4.5, RULER_PX - 4)
    pen.lineTo(x + 4.5, RULER_PX - 4)
    pen.lineTo(x, RULER_PX + 3)
    pen.fill()
  }

  #ruler(): void {
    const geometry = this.#geometry
    const { ticks, gaps } = geometry.timeline
    const height = geometry.minimapY - RULER_PX - 8
    for (const { from, to, idleMs } of gaps) {
      const [x, width] = [geometry.x(from), geometry.x(to) - geometry.x(from)]
      this.#fill({ x: x + 1, y: RULER_PX, width: width - 2, height }, 'text', 0.035)
      const label = duration(idleMs)
      const labelWidth = this.#pen.measureText(label).width
      if (labelWidth < width - 2) this.#text(label, x + (width - labelWidth) / 2, RULER_PX + 8, 'dim')
      else if (width >= 14) this.#upright(label, x + width / 2, RULER_PX + 4)
    }
    let before = ''
    let freeFrom = -Infinity
    for (const { at, time } of ticks) {
      const x = Math.round(geometry.x(at))
      const isFine = geometry.range[1] - geometry.range[0] < 10_000
      const label = isFine ? `${clock(time)}.${String(Math.floor(time % 1000)).padStart(3, '0')}` : clock(time)
      const end = x + this.#pen.measureText(label).width + 4
      if (label === before || x < freeFrom || end > LABEL_PX + geometry.plotWidth) continue
      freeFrom = end + 8
      this.#fill({ x, y: 2, width: 1, height: 11 }, 'line-strong')
      this.#text((before = label), x + 4, 8, 'dim')
    }
  }

  #bar(bar: Bar): void {
    const { lane, tone, split, value = 0, label } = bar
    const box = this.#geometry.box(bar)
    const colour = TONE_COLOURS[tone] ?? LANE_COLOURS[lane]
    if (lane === 'context') {
      const height = Math.max(1, (box.height * value) / this.#geometry.timeline.maxContextTokens)
      const width = Math.round(box.x + box.width + 1) - Math.round(box.x)
      this.#pen.fillStyle = this.#colour(colour)
      return this.#pen.fillRect(Math.round(box.x), box.y + box.height - height, width, height)
    }
    if (lane === 'model' && split !== undefined && !bar.merged) {
      // Pale while it waits for the first token, solid while it streams.
      const x = Math.min(box.x + box.width - 1, Math.max(box.x, this.#geometry.x(split)))
      this.#fill(box, colour, 0.45)
      return this.#fill({ ...box, x, width: box.x + box.width - x }, colour)
    }
    const isLabelled = lane === 'turns' || lane === 'subagents'
    this.#fill(box, colour, lane === 'turns' ? 0.45 : 1)
    if (!isLabelled || bar.merged || box.height < 12) return
    const left = Math.max(box.x, LABEL_PX)
    const spare = box.x + box.width - left - this.#pen.measureText(label).width
    if (spare < 0) return
    this.#text(
      label,
      left + Math.min(4, spare / 2),
      box.y + box.height / 2 + 0.5,
      lane === 'turns' ? 'text' : 'on-accent',
    )
  }

  #selection(): void {
    const geometry = this.#geometry
    const { selected } = geometry.timeline
    if (!selected) return
    const { lane, track = 0, from, to } = selected
    this.#fill(
      { x: Math.round(geometry.x(from)), y: RULER_PX - 3, width: 1, height: geometry.minimapY - RULER_PX },
      'accent',
      0.6,
    )
    if (!lane) return
    const { x, y, width, height } = geometry.box({ lane, track, from, to })
    this.#outline({ x: x - 2, y: y - 2, width: width + 4, height: height + 4 }, 'text')
  }

  #minimap(): void {
    const geometry = this.#geometry
    const { minimapY: y, plotWidth, range, timeline } = geometry
    this.#fill({ x: LABEL_PX, y, width: plotWidth, height: MINIMAP_PX }, 'raised')
    for (const { at, tone } of timeline.marks) {
      const x = Math.min(geometry.minimapX(at), LABEL_PX + plotWidth - 2)
      this.#fill({ x, y: y + 2, width: 2, height: MINIMAP_PX - 4 }, TONE_COLOURS[tone]!)
    }
    if (range[1] - range[0] >= timeline.length) return
    const x = geometry.minimapX(range[0])
    this.#outline({ x, y, width: Math.max(4, geometry.minimapX(range[1]) - x), height: MINIMAP_PX }, 'accent')
  }

  #colour(name: string): string {
    const colour = this.#colours.get(name) ?? this.#style.getPropertyValue(`--${name}`)
    this.#colours.set(name, colour)
    return colour
  }

  #fill({ x, y, width, height }: Box, colour: string, alpha = 1): void {
    const pen = this.#pen
    pen.globalAlpha = alpha
    pen.fillStyle = this.#colour(colour)
    if (width < 5) pen.fillRect(Math.round(x), y, Math.max(1, Math.round(width)), height)
    else {
      pen.beginPath()
      pen.roundRect(x, y, width, height, 2)
      pen.fill()
    }
    pen.globalAlpha = 1
  }

  #outline({ x, y, width, height }: Box, colour: string): void {
    const pen = this.#pen
    pen.strokeStyle = this.#colour(colour)
    pen.beginPath()
    pen.roundRect(Math.round(x) + 0.5, y + 0.5, Math.round(width) - 1, height - 1, 3)
    pen.stroke()
  }

  #upright(text: string, x: number, y: number): void {
    this.#pen.save()
    this.#pen.translate(x, y)
    this.#pen.rotate(Math.PI / 2)
    this.#text(text, 0, 0, 'dim')
    this.#pen.restore()
  }

  #text(text: string, x: number, y: number, colour: string): void {
    this.#pen.fillStyle = this.#colour(colour)
    this.#pen.fillText(text, x, y)
  }
}
