import { useEffect, type RefObject } from 'react'
import { literalPattern } from '#shared/text.ts'

const MAX_MARKS = 2000

/** Marks some words wherever they show inside an element, without touching what React rendered. */
export function useHighlight(root: RefObject<HTMLElement | null>, terms: string[]): void {
  useEffect(() => {
    const element = root.current
    if (!element || terms.length === 0) return undefined
    const pattern = literalPattern(terms, 'gi')
    const mark = (): void => {
      const highlight = new Highlight()
      const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT)
      for (let node = walker.nextNode(); node && highlight.size < MAX_MARKS; node = walker.nextNode()) {
        for (const { 0: match, index } of (node as Text).data.matchAll(pattern).take(MAX_MARKS)) {
          highlight.add(
            new StaticRange({
              startContainer: node,
              startOffset: index,
              endContainer: node,
              endOffset: index + match.length,
            }),
          )
        }
      }
      CSS.highlights.set('find', highlight)
    }
    const observer = new MutationObserver(mark)
    observer.observe(element, { childList: true, characterData: true, subtree: true })
    mark()
    return () => {
      observer.disconnect()
      CSS.highlights.delete('find')
    }
  }, [root, terms])
}
