import { ChevronRight, Search } from 'lucide-react'
import { useId, useState, type KeyboardEvent, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { toProblem } from '#shared/errors.ts'
import type { SearchHit, SessionEntry } from '#shared/library.ts'
import { SCREENS } from '#shared/screens.ts'
import { patternOf, searchTerms } from '#shared/search.ts'
import { parseReference } from '#shared/share.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { joined, when } from '../locales/format.ts'
import { originText, problemText, wordFor } from '../locales/words.ts'
import { Dialog } from '../ui/dialog.tsx'
import { useDates } from '../ui/use-today.ts'
import { COMMANDS, type Command } from '../window/commands.ts'
import { openSession, openSessionAt } from '../window/navigation.ts'
import { attempt, tell } from '../window/notices.ts'
import { closeOverlay } from '../window/overlays.ts'
import styles from './palette.module.css'
import { SearchFilters, type Narrowing } from './search-filters.tsx'

const HITS = 60
const OFFERED: Command[] = [
  'new-session',
  'new-agent',
  'open',
  'open-folder',
  'all-sessions',
  ...SCREENS,
  'share-session',
  'share-row',
  'save-report',
  'samples',
  'help',
]

/** A session is offered where the query holds a reference to one of its rows. */
type Option = Command | SearchHit | SessionEntry

export function Palette(): ReactNode {
  const { t } = useTranslation()
  const id = useId()
  const [query, setQuery] = useState('')
  const [cursor, setCursor] = useState(0)
  const [narrowing, setNarrowing] = useState<Narrowing>({ period: {} })
  const { period, ...filter } = narrowing
  const dates = useDates(period)
  const terms = searchTerms(query)
  const reference = parseReference(query)
  const referred = useCall('sessionsWithId', reference && [reference.sessionId]).data
  const { data, error, isPlaceholderData } = useCall(
    'search',
    terms.length > 0 && !reference ? [query, HITS, { ...filter, ...dates }] : undefined,
  )
  const isIndexing = useCall('status', []).data?.waiting !== 0

  const commands = OFFERED.filter((command) =>
    t(`commands.${command}`).toLowerCase().includes(query.trim().toLowerCase()),
  )
  const options: Option[] = [...commands, ...(referred ?? []), ...(data?.hits ?? [])]
  const active = Math.min(cursor, options.length - 1)

  async function openReference(key: string): Promise<void> {
    if (!(await openSessionAt(key, api.referredRow(key, reference!)))) tell(t('share.rowMissing'))
  }

  function run(option: Option): void {
    closeOverlay()
    if (typeof option === 'string') COMMANDS[option]()
    else if ('snippet' in option) openSession(option.key, option.rowId, terms)
    else attempt(openReference(option.key))
  }

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key]
    const option = options[active]
    if (event.nativeEvent.isComposing || option === undefined) return
    // Hits of the words before are still on screen, but are not what was asked for.
    if (event.key === 'Enter' && (typeof option === 'string' || !isPlaceholderData)) run(option)
    if (!step) return
    event.preventDefault()
    const next = (active + step + options.length) % options.length
    setCursor(next)
    document.getElementById(`${id}-${next}`)?.scrollIntoView({ block: 'nearest' })
  }

  const note = joined(
    error ? problemText(toProblem(error)).message : undefined,
    data && options.length === 0 && t('search.none'),
    referred?.length === 0 && t('share.sessionMissing', { id: reference?.sessionId }),
    data?.more && t('search.more'),
    data && isIndexing && t('search.indexing'),
  )
  return (
    <Dialog bare title={t('commands.search')} onClose={closeOverlay}>
      <label className={styles.field}>
        <Search />
        <input
          autoFocus
          role="combobox"
          aria-label={t('search.placeholder')}
          aria-controls={id}
          aria-expanded={options.length > 0}
          aria-activedescendant={active < 0 ? undefined : `${id}-${active}`}
          placeholder={t('search.placeholder')}
          maxLength={1000}
          value={query}
          onChange={({ target }) => {
            setQuery(target.value)
            setCursor(0)
          }}
          onKeyDown={onKeyDown}
        />
      </label>
      <SearchFilters value={narrowing} onChange={setNarrowing} />
      <div id={id} role="listbox" aria-label={t('search.results')} className={`scroll ${styles.options}`}>
        {options.map((option, index) => (
          <div
            key={typeof option === 'string' ? option : `${option.key} ${'snippet' in option && option.rowId}`}
            id={`${id}-${index}`}
            role="option"
            aria-selected={index === active}
            onClick={() => run(option)}
            onMouseMove={() => setCursor(index)}
          >
            {typeof option === 'string' ? (
              <span className={styles.command}>
                <ChevronRight />
                {t(`commands.${option}`)}
              </span>
            ) : 'snippet' in option ? (
              <Hit hit={option} terms={terms} />
            ) : (
              <span className={styles.command}>
                <ChevronRight />
                {joined(t('share.openRow', { title: option.title ?? t('untitled') }), originText(option.origin))}
              </span>
            )}
          </div>
        ))}
      </div>
      {note && <output className={styles.note}>{note}</output>}
    </Dialog>
  )
}

function Hit({ hit, terms }: { hit: SearchHit; terms: string[] }): ReactNode {
  const { t } = useTranslation()
  // Splitting by a pattern with one group puts the matches at the odd places.
  const pieces = hit.snippet.split(new RegExp(`(${patternOf(terms).source})`, 'i'))
  return (
    <div className={styles.hit}>
      <p className="clip">
        {pieces.map((piece, index) => (index % 2 === 1 ? <mark key={index}>{piece}</mark> : piece))}
      </p>
      <span className="clip">
        {joined(hit.title ?? t('untitled'), wordFor('hitLabels', hit.label), originText(hit.origin))}
      </span>
      <time>{when(hit.time)}</time>
    </div>
  )
}
