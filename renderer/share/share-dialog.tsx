import { ChevronLeft, ChevronRight, Copy, Download } from 'lucide-react'
import { useEffect, useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { toProblem } from '#shared/errors.ts'
import type { Language } from '#shared/settings.ts'
import { hasSubagents, masksIn, SHARE_FORMATS, type SessionSharing, type Shared } from '#shared/share.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { joined } from '../locales/format.ts'
import box from '../text/code.module.css'
import { LongText } from '../text/lines.tsx'
import { Button, IconButton } from '../ui/button.tsx'
import { Segments, Toggle } from '../ui/choices.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { Progress } from '../ui/progress.tsx'
import { Refusal } from '../ui/refusal.tsx'
import { tellSaved } from '../window/commands.ts'
import { attempt, tell } from '../window/notices.ts'
import { closeOverlay, closeWhenDone, watchOverlay, type ShareSubject } from '../window/overlays.ts'
import styles from './share-dialog.module.css'

const PAGE_CHARS = 100_000

/** Shows the very text that will leave. It does not follow a session that goes on meanwhile. */
export function ShareDialog({ subject }: { subject: ShareSubject }): ReactNode {
  const { t } = useTranslation()
  return (
    <Dialog wide="very" title={t(`share.titles.${subject.what}`)} onClose={closeOverlay}>
      {subject.what === 'report' ? <ReportPreview sessionKey={subject.key} /> : <SharedPreview subject={subject} />}
    </Dialog>
  )
}

function ReportPreview({ sessionKey }: { sessionKey: string }): ReactNode {
  const { data, error } = useCall('report', [sessionKey])
  const leaving = data === undefined ? undefined : { text: data, redacted: masksIn(data) }
  return <Leaving leaving={leaving} error={error} isRedacted save={(report) => api.saveReport(report)} />
}

type Choice = 'calls' | 'background' | 'subagents' | 'images'

function SharedPreview({ subject }: { subject: Exclude<ShareSubject, { what: 'report' }> }): ReactNode {
  const { t, i18n } = useTranslation()
  const [redact, setRedact] = useState(true)
  const [whole, setWhole] = useState<SessionSharing>({
    what: 'session',
    format: 'html',
    calls: true,
    background: false,
    images: false,
  })
  const options = { redact, language: i18n.language as Language }
  const isWhole = subject.what === 'session'
  const isPage = isWhole && whole.format === 'html'
  const ofSession = useCall(
    'shared',
    subject.what === 'cause' ? undefined : [subject.key, subject.what === 'session' ? whole : subject, options],
  )
  const ofLibrary = useCall(
    'failuresMarkdown',
    subject.what === 'cause' ? [subject.filter, subject.cause, options] : undefined,
  )
  const { data, error, isPlaceholderData } = subject.what === 'cause' ? ofLibrary : ofSession
  const overview = useCall('overview', isWhole ? [subject.key] : undefined).data
  // The text for the choices before is still at hand, and may be the one without redaction.
  const leaving = data && !isPlaceholderData && !error ? data : undefined
  const chosen = { ...whole, subagents: hasSubagents(whole) }
  const choices: Choice[] = isWhole ? ['calls', 'background', 'subagents', ...(isPage ? ['images' as const] : [])] : []
  return (
    <>
      <div className={styles.controls}>
        <Toggle value={redact} onChange={setRedact}>
          {t('share.redact')}
        </Toggle>
        {choices.map((name) => (
          <Toggle key={name} value={chosen[name]} onChange={(value) => setWhole({ ...whole, [name]: value })}>
            {t(`share.${name}`)}
          </Toggle>
        ))}
      </div>
      <Leaving
        leaving={leaving}
        error={error}
        isRedacted={redact}
        isPage={isPage}
        hasImages={isPage && whole.images}
        save={isWhole ? (text) => api.saveShared(overview?.id ?? 'session', whole.format, text) : undefined}
      >
        {isWhole && (
          <Segments
            label={t('share.format')}
            value={whole.format}
            options={SHARE_FORMATS.map((format) => [format, t(`share.formats.${format}`)])}
            onChange={(format) => setWhole({ ...whole, format })}
          />
        )}
      </Leaving>
    </>
  )
}

interface LeavingProps {
  leaving: Shared | undefined
  error: Error | null
  isRedacted: boolean
  isPage?: boolean
  hasImages?: boolean
  /** Stands beside the buttons. */
  children?: ReactNode
  /** Resolves to the file's path, unless the user cancels. Without it, the text can only be copied. */
  save: ((text: string) => Promise<string | undefined>) | undefined
}

/** A text, and the buttons by which it leaves. */
function Leaving({ leaving, error, isRedacted, isPage, hasImages, save, children }: LeavingProps): ReactNode {
  const { t } = useTranslation()

  async function copy(): Promise<void> {
    if (!leaving) return
    await closeWhenDone(api.copy(leaving.text))
    tell(t('copied'))
  }

  async function saveText(): Promise<void> {
    const isThere = watchOverlay()
    const path = leaving && (await save?.(leaving.text))
    if (path !== undefined && isThere()) closeOverlay()
    tellSaved(path)
  }

  return (
    <>
      {leaving && isPage ? (
        <PagePreview html={leaving.text} />
      ) : leaving ? (
        <Preview key={leaving.text.length} text={leaving.text} />
      ) : (
        <div className={styles.preview}>
          {error ? <Refusal problem={toProblem(error)} /> : <Progress label={t('share.writing')} />}
        </div>
      )}
      <div className={styles.controls}>
        <output data-tone={isRedacted && !hasImages ? 'benign' : 'unsure'}>
          {leaving &&
            (isRedacted
              ? joined(
                  t('share.redacted', { count: leaving.redacted }),
                  t(hasImages ? 'share.withImages' : 'share.caution'),
                )
              : t('share.unredacted'))}
        </output>
        {children}
        {!isPage && (
          <Button autoFocus={!save} primary={!save} icon={Copy} isPending={!leaving} onPress={() => attempt(copy())}>
            {t('copy')}
          </Button>
        )}
        {save && (
          <Button autoFocus primary icon={Download} isPending={!leaving} onPress={() => attempt(saveText())}>
            {t('share.save')}
          </Button>
        )}
      </div>
    </>
  )
}

/** The very file, in a frame that may run no script. Its links lead to its rows only at an address whose origin it has. */
function PagePreview({ html }: { html: string }): ReactNode {
  const { t } = useTranslation()
  const [url, setUrl] = useState<string>()
  useEffect(() => {
    const made = URL.createObjectURL(new Blob([html], { type: 'text/html' }))
    setUrl(made)
    return () => URL.revokeObjectURL(made)
  }, [html])
  // A key that is pressed in the frame does not reach the dialog.
  const closeOnEscape = (frame: HTMLIFrameElement): void =>
    frame.contentWindow?.addEventListener('keydown', ({ key }) => key === 'Escape' && closeOverlay())
  return (
    <iframe
      onLoad={({ currentTarget }) => closeOnEscape(currentTarget)}
      key={url}
      className={styles.preview}
      title={t('share.preview')}
      sandbox="allow-same-origin"
      src={url}
    />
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
        {pieces.map((piece, index) =>
          index % 2 === 1 ? <mark key={index}>{piece}</mark> : <LongText key={index} text={piece} />,
        )}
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
