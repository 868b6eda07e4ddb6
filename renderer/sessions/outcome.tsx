import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { SessionEntry } from '#shared/library.ts'
import { endingTone, wordFor } from '../locales/words.ts'

/** A session's state in a word or two. With `quiet`, one that simply completed says nothing. */
export function SessionOutcome({ entry, quiet }: { entry: SessionEntry; quiet?: boolean }): ReactNode {
  const { t } = useTranslation()
  const { problem, ending, damaged, findings } = entry
  if (problem) return <span data-tone="failed">{t('list.unreadable')}</span>
  const showsEnding = ending !== undefined && !(ending === 'completed' && (quiet || findings.length > 0))
  return (
    <span>
      {showsEnding && <span data-tone={endingTone(ending) ?? 'benign'}>{wordFor('endings', ending)}</span>}
      {showsEnding && findings.length > 0 && <span className="dim"> · </span>}
      {findings.length > 0 && <span data-tone="damage">{t(damaged ? 'list.damaged' : 'list.flawed')}</span>}
    </span>
  )
}
