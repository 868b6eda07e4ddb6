import { useEffect, useEffectEvent, type ReactNode, type RefObject } from 'react'
import { useTranslation } from 'react-i18next'
import { matchCount, patternOf } from '#shared/search.ts'
import type { Content } from '#shared/session.ts'
import { showMatch } from '../text/matches.ts'
import { soughtIn } from '../window/place.ts'
import { useViewing } from '../window/viewing.ts'

export type View = 'result' | 'arguments' | 'raw' | 'context'

/** Brings the match that a search or find led to into view, once. */
export function useSeeking(body: RefObject<HTMLElement | null>, rowId: number): void {
  const viewing = useViewing()
  const { match, latest, set } = viewing
  const seek = useEffectEvent(async (signal: AbortSignal) => {
    if (!match?.isUnseen || match.rowId !== rowId) return
    await showMatch(body.current!, soughtIn(viewing), signal)
    if (!signal.aborted && latest().match === match) set({ match: { ...match, isUnseen: false } })
  })
  useEffect(() => {
    const outdated = new AbortController()
    void seek(outdated.signal)
    return () => outdated.abort()
  }, [match])
}

interface Props {
  rowId: number
  parts: Record<View, { content: Content }[]>
  view: View
  onView: (view: View) => void
}

/** Says where the match is, if the tab that shows does not hold it. The tab is the user's to change. */
export function Whereabouts({ rowId, parts, view, onView }: Props): ReactNode {
  const { t } = useTranslation()
  const viewing = useViewing()
  const { match, set } = viewing
  const { words } = soughtIn(viewing)
  if (match?.rowId !== rowId || words.length === 0) return null
  const pattern = patternOf(words, 'gi')
  const tab = ([view, 'result', 'arguments', 'raw'] as const).find((name) => matchCount(parts[name], pattern) > 0)
  if (tab === view) return null
  if (!tab) {
    const isCut = parts.result.some(({ content }) => 'omittedChars' in content && content.omittedChars > 0)
    return isCut && <p data-tone="unsure">{t('inspector.matchLeftOut')}</p>
  }
  const show = (): void => {
    onView(tab)
    set({ match: { ...match, isUnseen: true } })
  }
  return (
    <p>
      <button className="link" onClick={show}>
        {t('inspector.matchUnder', { tab: t(`inspector.tabs.${tab}`) })}
      </button>
    </p>
  )
}
