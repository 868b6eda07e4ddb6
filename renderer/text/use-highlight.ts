import { useEffect, type RefObject } from 'react'
import { patternOf } from '#shared/search.ts'

const MAX_MARKS = 2000

/** A style names one highlight, so every view puts its own marks into this one. */
const highlight = new Highlight()
CSS.highlights.set('find', highlight)

function* matchesIn(element: Element, terms: string[]): Generator<StaticRange> {
  const pattern = patternOf(terms, 'gi')
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT)
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    for (const { 0: match, index } of (node as Text).data.matchAll(pattern))
      yield new StaticRange({
        startContainer: node,
        startOffset: index,
        endContainer: node,
        endOffset: index + match.length,
      })
  }
}

/** Where on screen one of some words first is, inside an element. */
export function firstMatch(element: Element, terms: string[]): DOMRect | undefined {
  const [match] = terms.length > 0 ? matchesIn(element, terms) : []
  if (!match) return undefined
  const range = new Range()
  range.setStart(match.startContainer, match.startOffset)
  range.setEnd(match.endContainer, match.endOffset)
  return range.getBoundingClientRect()
}

/** Marks some words wherever they show inside an element, without touching what React rendered. */
export function useHighlight(root: RefObject<HTMLElement | null>, terms: string[]): void {
  useEffect(() => {
    const element = root.current
    if (!element || terms.length === 0) return undefined
    const marks: StaticRange[] = []
    const unmark = (): void => marks.splice(0).forEach((range) => highlight.delete(range))
    const mark = (): void => {
      unmark()
      marks.push(...matchesIn(element, terms).take(MAX_MARKS))
      for (const range of marks) highlight.add(range)
    }
    const observer = new MutationObserver(mark)
    observer.observe(element, { childList: true, characterData: true, subtree: true })
    mark()
    return () => {
      observer.disconnect()
      unmark()
    }
  }, [root, terms])
}
