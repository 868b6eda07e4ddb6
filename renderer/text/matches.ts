/** Finds words in what is on screen. Only a log's own text counts, which is in elements with `data-logged`. */
import { useEffect, useEffectEvent, type RefObject } from 'react'
import { patternOf } from '#shared/search.ts'
import { partitionPoint } from '#shared/sorted.ts'
import type { Sought } from '../window/place.ts'

const MAX_MARKS = 2000
const BLOCKS = 'p, div, li, td, th, dt, dd, h1, h2, h3, h4, h5, h6'
/** What is out of sight has only a guessed height, so a match moves as its surroundings are laid out. */
const SETTLING_FRAMES = 8

/** A style names one highlight, so every view puts its own marks into these. */
const everyMatch = new Highlight()
const currentMatch = new Highlight()
currentMatch.priority = 1
CSS.highlights.set('find', everyMatch).set('find-current', currentMatch)

/** A match can run through several nodes, as in coloured code. */
function* matchesInText(logged: Element, pattern: RegExp): Generator<StaticRange> {
  const nodes: { node: Text; start: number }[] = []
  let text = ''
  let lastBlock
  const walker = document.createTreeWalker(logged, NodeFilter.SHOW_TEXT)
  while (walker.nextNode()) {
    const node = walker.currentNode as Text
    const block = node.parentElement!.closest(BLOCKS)
    if (lastBlock && block !== lastBlock) text += '\n'
    lastBlock = block
    nodes.push({ node, start: text.length })
    text += node.data
  }
  const nodeAt = (offset: number): (typeof nodes)[number] =>
    nodes[partitionPoint(nodes, ({ start }) => start <= offset) - 1]!
  for (const { 0: match, index } of text.matchAll(pattern)) {
    const [first, last] = [nodeAt(index), nodeAt(index + match.length - 1)]
    yield new StaticRange({
      startContainer: first.node,
      startOffset: Math.min(index - first.start, first.node.length),
      endContainer: last.node,
      endOffset: Math.min(index + match.length - last.start, last.node.length),
    })
  }
}

function* matchesIn(element: Element, words: string[]): Generator<StaticRange> {
  const pattern = patternOf(words, 'gi')
  for (const logged of element.querySelectorAll('[data-logged]:not([data-logged] *)'))
    yield* matchesInText(logged, pattern)
}

/** Of the words in a row if they stand so anywhere, and else of any. Past the last match it is the last. */
function nthMatch(element: Element, words: string[], index: number): StaticRange | undefined {
  if (words.length === 0) return undefined
  const nth = (some: string[]): StaticRange | undefined =>
    matchesIn(element, some)
      .take(index + 1)
      .toArray()
      .at(-1)
  return nth([words.join(' ')]) ?? nth(words)
}

function rectOf({ startContainer, startOffset, endContainer, endOffset }: StaticRange): DOMRect {
  const range = new Range()
  range.setStart(startContainer, startOffset)
  range.setEnd(endContainer, endOffset)
  return range.getBoundingClientRect()
}

export function placeOfMatch(element: Element, { words, index }: Sought): DOMRect | undefined {
  const match = nthMatch(element, words, index)
  return match && rectOf(match)
}

/** Scrolls the pane that `element` is in, and whatever scrolls inside that, until a match shows. */
export async function showMatch(element: Element, { words, index }: Sought, signal: AbortSignal): Promise<void> {
  const pane = element.closest('.scroll')
  for (let frame = 0; frame < SETTLING_FRAMES && !signal.aborted; frame++) {
    const match = nthMatch(element, words, index)
    if (!match) return
    for (let box = match.startContainer.parentElement; box && pane?.contains(box); box = box.parentElement) {
      const [spot, room] = [rectOf(match), box.getBoundingClientRect()]
      const marginPx = Math.min(2 * spot.height, room.height / 4)
      if (spot.top < room.top + marginPx || spot.bottom > room.bottom - marginPx)
        box.scrollTop += spot.top - room.top - room.height / 3
      if (spot.left < room.left || spot.right > room.right) box.scrollLeft += spot.left - room.left - room.width / 3
    }
    await new Promise(requestAnimationFrame)
  }
}

/**
 * Marks some words wherever they show, without touching what React rendered. An element with `data-whole-row` holds all
 * of the selected row, and its match at `index` stands out.
 */
export function useHighlight(root: RefObject<HTMLElement | null>, { words, index }: Sought): void {
  const draw = useEffectEvent(() => {
    const element = root.current
    if (!element || words.length === 0) return undefined
    const marks: StaticRange[] = []
    const unmark = (): void =>
      marks.splice(0).forEach((range) => everyMatch.delete(range) || currentMatch.delete(range))
    const add = (highlight: Highlight, range: StaticRange | undefined): void => {
      if (!range) return
      highlight.add(range)
      marks.push(range)
    }
    const mark = (): void => {
      unmark()
      for (const range of matchesIn(element, words).take(MAX_MARKS)) add(everyMatch, range)
      for (const row of element.querySelectorAll('[data-whole-row]')) add(currentMatch, nthMatch(row, words, index))
    }
    const observer = new MutationObserver(mark)
    observer.observe(element, {
      childList: true,
      characterData: true,
      attributeFilter: ['data-whole-row'],
      subtree: true,
    })
    mark()
    return () => {
      observer.disconnect()
      unmark()
    }
  })
  const sought = JSON.stringify([words, index])
  useEffect(() => draw(), [sought])
}
