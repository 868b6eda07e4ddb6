import { ArchiveRestore, CircleStop } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { DRAFTS } from '#shared/drafts.ts'
import type { SendMode } from '#shared/messaging.ts'
import type { Overview } from '#shared/session.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { Button } from '../ui/button.tsx'
import { attempt } from '../window/notices.ts'
import { useViewing } from '../window/viewing.ts'
import { AskCard } from './ask-card.tsx'
import { useComposerFocus } from './composer-focus.ts'
import styles from './composer.module.css'
import { Effect, MessageBox, ModeChoice } from './message-box.tsx'
import { Outbox } from './outbox.tsx'
import { isAtWork } from './presence.tsx'
import { UndeliveredCard } from './undelivered-card.tsx'
import { useDraft } from './use-draft.ts'

export function useSendMode(): [SendMode, (mode: SendMode) => void] {
  const [chosen, setChosen] = useState<SendMode>()
  const usual = useCall('settings', []).data?.values.defaultSendMode ?? 'queue'
  return [chosen ?? usual, setChosen]
}

/** Under a session's ledger: what it waits for, what was sent to it, and the box to write in. */
export function Composer({ sessionId, overview }: { sessionId: string; overview: Overview }): ReactNode {
  const { t } = useTranslation()
  const draft = useDraft(DRAFTS.session(sessionId))
  const box = useComposerFocus(useViewing().key)
  const [mode, setMode] = useSendMode()
  const { presence, refusal } = useCall('target', [sessionId]).data ?? {}
  const inbox = useCall('asks', []).data ?? []
  const undelivered = useCall('undelivered', []).data ?? []
  const asks = inbox.filter((item) => item.sessionId === sessionId)
  const answers = undelivered.filter(
    (item) => item.sessionId === sessionId && !item.isDismissed && item.cause === 'ask-gone',
  )
  const { parked, kind } = overview
  const isSubagent = kind === 'subagent' || refusal?.reason === 'not-messageable'

  return (
    <section className={styles.composer} aria-label={t('composer.label')}>
      <div className={`scroll ${styles.asks}`}>
        {asks.map((item) => (
          <AskCard key={item.id} item={item} />
        ))}
        {answers.map((item) => (
          <UndeliveredCard key={item.id} item={item} />
        ))}
      </div>
      <div className={`scroll ${styles.sent}`}>
        <Outbox sessionId={sessionId} parked={isSubagent ? [] : parked} />
      </div>
      {isSubagent ? (
        <p className="dim">
          {t('errors.not-messageable.message')} {t('errors.not-messageable.fix')}
        </p>
      ) : (
        <MessageBox
          label={t('composer.placeholder')}
          action={t('composer.send')}
          draft={draft}
          ref={box}
          hint={presence && <Effect presence={presence} mode={mode} parked={parked} />}
          refusal={refusal}
          send={(text, name) => api.send({ sessionId, text, mode }, name)}
        >
          {refusal?.reason === 'archived' && (
            <Button icon={ArchiveRestore} onPress={() => attempt(api.unarchive(sessionId).then(draft.forgetRefusal))}>
              {t('composer.unarchive')}
            </Button>
          )}
          {isAtWork(presence) && (
            <Button icon={CircleStop} onPress={() => attempt(api.cancelTurn(sessionId))}>
              {t('composer.cancelTurn')}
            </Button>
          )}
          <ModeChoice mode={mode} onChange={setMode} />
        </MessageBox>
      )}
    </section>
  )
}
