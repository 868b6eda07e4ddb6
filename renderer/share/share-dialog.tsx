import { ChevronLeft, ChevronRight, Copy, Download } from 'lucide-react'
import { useMemo, useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { toProblem } from '#shared/errors.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { tellSaved } from '../frame/commands.ts'
import { attempt, tell } from '../frame/notices.ts'
import { closeOverlay, type ShareSubject } from '../frame/overlays.ts'
import box from '../text/code.module.css'
import { Button, IconButton } from '../ui/button.tsx'
import { Toggle } from '../ui/choices.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { joined } from '../ui/format.ts'
import { Progress } from '../ui/progress.tsx'
import { Refusal } from '../ui/refusal.tsx'
import styles from './share-dialog.module.css'
import { markdownWords } from './words.ts'

const PAGE_CHARS = 100_000

/** Shows the very text that will leave. It does not follow a session that goes on meanwhile. */
export function ShareDialog({ subject }: { subject: ShareSubject }): ReactNode {
  const { t } = useTranslation()
  const [choices, setChoices] = useState({ redact: true, calls: true, background: false })
  const { redact, calls, background } = choices
  const options = { redact, words: useMemo(() => markdownWords(), []) }
  const isWhole = subject.what === 'session'
  const ofSession = useCall(
    'markdown',
    subject.what === 'cause'
      ? undefined
      : [subject.key, subject.what === 'session' ? { what: 'session', calls, background } : subject, options],
  )
  const ofLibrary = useCall(
    'failuresMarkdown',
    subject.what === 'cause' ? [subject.filter, subject.cause, options] : undefined,
  )
  const { data, error, isPlaceholderData } = subject.what === 'cause' ? ofLibrary : ofSession
  const overview = useCall('overview', isWhole ? [subject.key] : undefined).data
  // The text for the choices before is still at hand, and may be the one without redaction.
  const shared = isPlaceholderData || error ? undefined : data

  async function copy(): Promise<void> {
    if (!shared) return
    await api.copy(shared.markdown)
    closeOverlay()
    tell(t('copied'))
  }

  async function save(): Promise<void> {
    const path = shared && (await api.saveMarkdown(overview?.id ?? 'session', shared.markdown))
    if (path !== undefined) closeOverlay()
    tellSaved(path)
  }

  return (
    <Dialog wide="very" title={t(`share.titles.${subject.what}`)} onClose={closeOverlay}>
      <div className={styles.controls}>
        {(isWhole ? (['redact', 'calls', 'background'] as const) : (['redact'] as const)).map((name) => (
          <Toggle key={name} value={choices[name]} onChange={(value) => setChoices({ ...choices, [name]: value })}>
            {t(`share.${name}`)}
          </Toggle>
        ))}
      </div>
      {shared ? (
        <Preview key={shared.markdown.length} text={shared.markdown} />
      ) : (
        <div className={styles.preview}>
          {error ? <Refusal problem={toProblem(error)} /> : <Progress label={t('share.writing')} />}
        </div>
      )}
      <div className={styles.controls}>
        <output data-tone={redact ? 'benign' : 'unsure'}>
          {shared &&
            (redact
              ? joined(t('share.redacted', { count: shared.redacted }), t('share.caution'))
              : t('share.unredacted'))}
        </output>
        <Button autoFocus={!isWhole} primary={!isWhole} icon={Copy} isPending={!shared} onPress={() => attempt(copy())}>
          {t('copy')}
        </Button>
        {isWhole && (
          <Button autoFocus primary icon={Download} isPending={!shared} onPress={() => attempt(save())}>
            {t('share.save')}
          </Button>
        )}
      </div>
    </Dialog>
  )
}

function Preview({ text }: { text: string }): ReactNode {
  const { t } = useTranslation()
  const [page, setPage] = useState(0)
  const pages = Math.ceil(text.length / PAGE_CHARS)
  // Splitting by a pattern with one group puts the matches at the odd places.
  const pieces = text.slice(page * PAGE_CHARS, (page + 1) * PAGE_CHARS).split(/(\\?\[redacted\])/)
  return (
    <>
      <pre
        key={page}
        role="document"
        aria-label={t('share.preview')}
        tabIndex={0}
        className={`mono scroll selectable ${box.box} ${styles.preview}`}
      >
        {pieces.map((piece, index) => (index % 2 === 1 ? <mark key={index}>{piece}</mark> : piece))}
      </pre>
      {pages > 1 && (
        <div className={styles.pages}>
          <IconButton
            icon={ChevronLeft}
            label={t('share.previousPage')}
            isDisabled={page === 0}
            onPress={() => setPage(page - 1)}
          />
          {t('share.page', { page: page + 1, pages })}
          <IconButton
            icon={ChevronRight}
            label={t('share.nextPage')}
            isDisabled={page === pages - 1}
            onPress={() => setPage(page + 1)}
          />
        </div>
      )}
    </>
  )
}
