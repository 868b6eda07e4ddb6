import { CircleStop } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { SendMode } from '#shared/harness.ts'
import type { Overview } from '#shared/session.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { attempt } from '../frame/notices.ts'
import { AskCard } from '../inbox/ask-card.tsx'
import { problemText } from '../locales/words.ts'
import { Button } from '../ui/button.tsx'
import styles from './composer.module.css'
import { Effect, MessageBox, ModeChoice } from './message-box.tsx'
import { Outbox } from './outbox.tsx'
import { isAtWork } from './presence.tsx'
import { useDraft } from './use-draft.ts'

export function useSendMode(): [SendMode, (mode: SendMode) => void] {
  const [chosen, setChosen] = useState<SendMode>()
  const usual = useCall('settings', []).data?.values.defaultSendMode ?? 'queue'
  return [chosen ?? usual, setChosen]
}

/** Under a session's ledger: what it waits for, what was sent to it, and the box to write in. */
export function Composer({ sessionId, overview }: { sessionId: string; overview: Overview }): ReactNode {
  const { t } = useTranslation()
  const draft = useDraft(sessionId)
  const [mode, setMode] = useSendMode()
  const { presence, refusal } = useCall('target', [sessionId]).data ?? {}
  const asks = useCall('inbox', []).data?.filter((item) => item.sessionId === sessionId) ?? []
  const { parked, kind } = overview
  const isSubagent = kind === 'subagent' || refusal?.reason === 'not-messageable'

  const hint = refusal
    ? Object.values(problemText(refusal)).join(' ')
    : presence && <Effect presence={presence} mode={mode} parked={parked} />
  return (
    <section className={styles.composer} aria-label={t('composer.label')}>
      <div className={`scroll ${styles.asks}`}>
        {asks.map((item) => (
          <AskCard key={item.id} item={item} />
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
          hint={hint}
          send={(text, name) => api.send({ sessionId, text, mode }, name)}
        >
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
