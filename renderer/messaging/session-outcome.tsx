import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { SessionEntry } from '#shared/library.ts'
import { endingTone, wordFor } from '../locales/words.ts'
import { InBackground, isLoaded } from './loaded.tsx'
import { isAtWork, PresenceWord, usePresence } from './presence.tsx'

/** A session's state in a word or two. With `quiet`, "completed" goes without saying, and it says if DSH has it loaded. */
export function SessionOutcome({ entry, quiet }: { entry: SessionEntry; quiet?: boolean }): ReactNode {
  const { t } = useTranslation()
  const { problem, ending, damaged, findings, inBackground } = entry
  const presence = usePresence(entry)
  if (problem) return <span data-tone="failed">{t('list.unreadable')}</span>
  const goesOn = presence === 'live' && inBackground > 0
  const showsEnding =
    ending !== undefined &&
    !isAtWork(presence) &&
    // DSH says that a turn is over a moment before its log does.
    !(ending === 'open' && presence === 'live') &&
    !(ending === 'completed' && (quiet || findings.length > 0 || inBackground > 0))
  const words = [
    showsEnding && <span data-tone={endingTone(ending) ?? 'benign'}>{wordFor('endings', ending)}</span>,
    findings.length > 0 && <span data-tone="damage">{t(damaged ? 'list.damaged' : 'list.flawed')}</span>,
    inBackground > 0 && !isLoaded(presence) && <span data-tone="unsure">{t('outcomes.background')}</span>,
    goesOn ? (
      <InBackground />
    ) : (
      presence && (quiet ? isLoaded(presence) : isAtWork(presence)) && <PresenceWord presence={presence} />
    ),
  ].filter(Boolean)
  const atRest = presence === 'live' && quiet && !goesOn ? words.length - 1 : undefined
  return (
    <span>
      {words.map((word, index) => (
        <span key={index} data-at-rest={index === atRest || undefined}>
          {index > 0 && <span className="dim"> · </span>}
          {word}
        </span>
      ))}
    </span>
  )
}
