import { ArchiveRestore, Square, X } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { commandIn } from '#shared/composing.ts'
import { DRAFTS } from '#shared/drafts.ts'
import { isAtWork, type Parked, type Presence, type SendMode } from '#shared/messaging.ts'
import type { Overview } from '#shared/session.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { Button, IconButton } from '../ui/button.tsx'
import { attempt } from '../window/notices.ts'
import { useViewing } from '../window/viewing.ts'
import { AskCard } from './ask-card.tsx'
import { useComposerFocus } from './composer-focus.ts'
import styles from './composer.module.css'
import { Effect, ModeChoice } from './message-box.tsx'
import { Action, Outbox } from './outbox.tsx'
import { PromptBox } from './prompt-box.tsx'
import { UndeliveredCard } from './undelivered-card.tsx'
import { useControls } from './use-controls.ts'
import { useDraft } from './use-draft.ts'
import { useHasControls } from './use-link.ts'

/** There is a choice only while a turn runs. At other times a message takes its place behind any that are parked. */
export function useSendMode(presence: Presence | undefined, first?: SendMode): [SendMode, (mode: SendMode) => void] {
  const [chosen, setChosen] = useState(first)
  const usual = useCall('settings', []).data?.values.defaultSendMode ?? 'queue'
  return [isAtWork(presence) ? (chosen ?? usual) : 'queue', setChosen]
}

/** Under a session's ledger: what it waits for, what was sent to it, and the box to write in. */
export function Composer({ sessionId, overview }: { sessionId: string; overview: Overview }): ReactNode {
  const { t } = useTranslation()
  const { key } = useViewing()
  const { refusal } = useCall('target', [sessionId]).data ?? {}
  const inbox = useCall('asks', []).data ?? []
  const undelivered = useCall('undelivered', []).data ?? []
  const asks = inbox.filter((item) => item.sessionId === sessionId)
  const held = undelivered.filter(
    (item) => item.sessionId === sessionId && (item.cause === 'ask-gone' || item.cause === 'command'),
  )
  const { parked, kind } = overview
  const isSubagent = kind === 'subagent' || refusal?.reason === 'not-messageable'

  return (
    <section className={styles.composer} aria-label={t('composer.label')}>
      <div className={`scroll ${styles.asks}`}>
        {asks.map((item) => (
          <AskCard key={item.id} item={item} />
        ))}
        {held.map((item) => (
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
        <SessionBox key={sessionId} sessionKey={key} sessionId={sessionId} parked={parked} />
      )}
    </section>
  )
}

interface BoxProps {
  sessionKey: string
  sessionId: string
  parked: Parked[]
  /** In place of the usual one. */
  firstMode?: SendMode
}

export function SessionBox({ sessionKey: key, sessionId, parked, firstMode }: BoxProps): ReactNode {
  const { t } = useTranslation()
  const draft = useDraft(DRAFTS.session(sessionId))
  const box = useComposerFocus(key)
  const { presence, refusal } = useCall('target', [sessionId]).data ?? {}
  const [mode, setMode] = useSendMode(presence, firstMode)
  const hasControls = useHasControls()
  const { controls, choose } = useControls(key, sessionId)
  /** What the latest command is doing, or has said. */
  const [said, setSaid] = useState<string>()
  // A turn that has come to an end or to a question may have made it untrue.
  const [seen, setSeen] = useState(presence)
  if (seen !== presence) {
    setSeen(presence)
    if (isAtWork(seen) && !draft.isSending) setSaid(undefined)
  }

  async function send(text: string, draftName: string, asText: boolean): Promise<unknown> {
    const command = asText ? undefined : commandIn(text)
    const name = `/${command?.name}`
    setSaid(command && t('slash.running', { name }))
    if (!command) return api.send({ sessionId, text, mode, asText }, draftName)
    const outcome = await api.runCommand(sessionId, text, draftName).finally(() => setSaid(undefined))
    return outcome.isConfirmed && setSaid(outcome.text ?? t('slash.ran', { name }))
  }

  const canRunParked = hasControls && parked.some(({ requestId }) => requestId !== undefined)
  const aside = isAtWork(presence) ? t(`composer.effects.${presence}.${mode}`) : undefined
  const effect = presence && !isAtWork(presence) && parked.length > 0 && (
    <>
      <Effect presence={presence} mode={mode} parked={parked} />
      {canRunParked && (
        <>
          {' '}
          <Action run={() => api.runParked(sessionId)}>{t('composer.runParked', { count: parked.length })}</Action>
        </>
      )}
    </>
  )
  return (
    <>
      {said !== undefined && (
        <div className={styles.said}>
          <output className="scroll selectable dim" tabIndex={0}>
            {said}
          </output>
          <IconButton icon={X} label={t('dismiss')} onPress={() => setSaid(undefined)} />
        </div>
      )}
      <PromptBox
        label={t('composer.placeholder')}
        aside={aside}
        action={t('composer.send')}
        draft={draft}
        ref={box}
        hint={effect}
        refusal={refusal}
        sessionId={sessionId}
        controls={controls}
        onChoose={(setup) => {
          setSaid(undefined)
          draft.forgetRefusal()
          choose(setup).catch(draft.refuse)
        }}
        send={send}
      >
        {refusal?.reason === 'archived' && (
          <Button icon={ArchiveRestore} onPress={() => attempt(api.unarchive(sessionId).then(draft.forgetRefusal))}>
            {t('composer.unarchive')}
          </Button>
        )}
        {isAtWork(presence) && (
          <>
            <span className={styles.stop}>
              <IconButton
                icon={Square}
                label={t('composer.cancelTurn')}
                onPress={() => attempt(api.cancelTurn(sessionId))}
              />
            </span>
            <span className={styles.mode} title={aside}>
              <ModeChoice mode={mode} onChange={setMode} />
            </span>
          </>
        )}
      </PromptBox>
    </>
  )
}
