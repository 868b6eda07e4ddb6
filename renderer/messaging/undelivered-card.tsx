import { MailX } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { draftFor } from '#shared/drafts.ts'
import { toProblem, type Problem } from '#shared/errors.ts'
import type { Undelivered } from '#shared/messaging.ts'
import { api } from '../engine/api.ts'
import { when } from '../locales/format.ts'
import { Button } from '../ui/button.tsx'
import { Refusal } from '../ui/refusal.tsx'
import { openSession } from '../window/navigation.ts'
import { attempt } from '../window/notices.ts'
import { showOverlay } from '../window/overlays.ts'
import styles from './ask-card.module.css'
import { focusComposer } from './composer-focus.ts'
import { SessionLink } from './session-link.tsx'
import { giveBack } from './use-draft.ts'
import { useUntilLinkIsBack } from './use-link.ts'
import { useSteady } from './use-steady.ts'

async function edit(item: Undelivered): Promise<void> {
  const text = await api.takeBack(item.id)
  if (text === undefined) return
  giveBack(draftFor(item), text)
  if (item.key === undefined) return showOverlay({ kind: 'new-session' })
  focusComposer(item.key)
  openSession(item.key)
}

/** A text that reached no model, whole, with the ways to get it there. With `named`, it says which session it was for. */
export function UndeliveredCard({ item, named }: { item: Undelivered; named?: boolean }): ReactNode {
  const { t } = useTranslation()
  const [isBusy, setBusy] = useState(false)
  const [isDiscarding, setDiscarding] = useState(false)
  const [refusal, setRefusal] = useState<Problem>()
  useUntilLinkIsBack(refusal, () => setRefusal(undefined))
  const { ref, isSteady, isSteadyNow } = useSteady<HTMLElement>(isDiscarding)
  const { id, cause, text, images, key, sessionId, sentAt, canSendAgain } = item
  const heading = t(`undelivered.causes.${cause}`)

  const action = (label: string, work: () => Promise<unknown>, primary = true): ReactNode => {
    const run = (): void => {
      if (!isSteadyNow()) return
      setBusy(true)
      setRefusal(undefined)
      void work()
        .catch((error: unknown) => setRefusal(toProblem(error)))
        .finally(() => setBusy(false))
    }
    return (
      <Button primary={primary} isPending={isBusy || !isSteady} onPress={run}>
        {label}
      </Button>
    )
  }
  return (
    <article ref={ref} className={styles.card} aria-label={heading}>
      <header>
        <MailX data-tone="unsure" />
        <strong>{heading}</strong>
        {named && key !== undefined && sessionId !== undefined && <SessionLink sessionId={sessionId} />}
        <span className="dim clip">
          {key === undefined && t(cause === 'no-task' ? 'undelivered.noTask' : 'undelivered.noSession')}
        </span>
        {images && <strong>{t('images.count', { count: images })}</strong>}
        {sentAt !== undefined && <time className="dim">{when(sentAt)}</time>}
      </header>
      <blockquote className={`scroll selectable ${styles.typed}`} tabIndex={0}>
        {text}
      </blockquote>
      <footer>
        {isDiscarding && <p>{t('undelivered.discardIt')}</p>}
        <Button onPress={() => setDiscarding(!isDiscarding)}>
          {t(isDiscarding ? 'undelivered.keep' : 'undelivered.discard')}
        </Button>
        <Button onPress={() => attempt(api.copy(text))}>{t('copy')}</Button>
        {isDiscarding
          ? action(t('undelivered.discardForGood'), () => api.discard(id), false)
          : canSendAgain
            ? action(t('receipts.sendAgain'), () => api.sendAgain(id))
            : action(t(key === undefined ? 'undelivered.editInNew' : 'undelivered.edit'), () => edit(item))}
      </footer>
      {refusal && <Refusal problem={refusal} />}
    </article>
  )
}
