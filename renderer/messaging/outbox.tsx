import { Check, Circle, X } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { hasMiscarried, isSettled, type Parked, type Receipt } from '#shared/messaging.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { joined } from '../locales/format.ts'
import { endingTone, wordFor } from '../locales/words.ts'
import { openSession } from '../window/navigation.ts'
import { attempt } from '../window/notices.ts'
import styles from './outbox.module.css'
import { SessionLink } from './session-link.tsx'
import { useSteady } from './use-steady.ts'

function wentWrong(receipt: Receipt): boolean {
  return receipt.state === 'unconfirmed' || hasMiscarried(receipt)
}

/** The messages on their way to and from a session: ours with their receipts, and any others that DSH holds for it. */
export function Outbox({ sessionId, parked }: { sessionId: string; parked: Parked[] }): ReactNode {
  const { t } = useTranslation()
  const [showsAll, setShowsAll] = useState(false)
  const receipts = useCall('receipts', [sessionId]).data ?? []
  const isCurrent = (receipt: Receipt): boolean =>
    wentWrong(receipt) ? !receipt.dismissedAt : !isSettled(receipt) || receipt === receipts.at(-1)
  const shown = receipts.filter((receipt) => showsAll || isCurrent(receipt))
  const foreign = parked.filter(({ requestId }) => !receipts.some(({ id }) => id === requestId))
  if (receipts.length + foreign.length === 0) return null

  const removal = (waiting: Parked | undefined): ReactNode =>
    waiting && (
      <>
        <span data-tone="unsure">{t(`receipts.parked.${waiting.mode}`)}</span>
        <Action run={() => api.removeParked(sessionId, waiting.id)}>{t('receipts.remove')}</Action>
      </>
    )
  return (
    <div className={styles.outbox}>
      {(showsAll || shown.length < receipts.length) && (
        <button className="link" onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? t('receipts.fewer') : t('receipts.earlier', { count: receipts.length - shown.length })}
        </button>
      )}
      <ul aria-label={t('receipts.label')}>
        {foreign.map((waiting) => (
          <li key={waiting.id}>
            <q className="clip" title={waiting.preview}>
              {waiting.preview}
            </q>
            {removal(waiting)}
          </li>
        ))}
        {shown.map((receipt) => (
          <li key={receipt.id}>
            <q className="clip" title={receipt.text.slice(0, 1000)}>
              {receipt.text.slice(0, 300)}
            </q>
            {receipt.images && <span>{t('images.count', { count: receipt.images })}</span>}
            {receipt.fromId !== undefined && (
              <span className={styles.peer}>
                {t(receipt.fromId === sessionId ? 'receipts.to' : 'receipts.from')}
                <SessionLink sessionId={receipt.fromId === sessionId ? receipt.sessionId : receipt.fromId} />
              </span>
            )}
            <Steps receipt={receipt} />
            {wentWrong(receipt) && !receipt.dismissedAt && (
              <Action run={() => api.dismissMessage(receipt.id)}>{t('dismiss')}</Action>
            )}
            {removal(parked.find(({ requestId }) => requestId === receipt.id))}
          </li>
        ))}
      </ul>
    </div>
  )
}

/** Rows come and go by themselves, and what these do cannot be undone. */
export function Action({ run, children }: { run: () => Promise<unknown>; children: ReactNode }): ReactNode {
  const { ref, isSteady, isSteadyNow } = useSteady<HTMLButtonElement>()
  const [isBusy, setBusy] = useState(false)
  function onClick(): void {
    if (isBusy || !isSteadyNow()) return
    setBusy(true)
    attempt(run().finally(() => setBusy(false)))
  }
  return (
    <button ref={ref} className="link" aria-disabled={isBusy || !isSteady} onClick={onClick}>
      {children}
    </button>
  )
}

function Step({ done, children }: { done: boolean; children: ReactNode }): ReactNode {
  return (
    <span className={styles.step} data-tone={done ? 'ok' : undefined}>
      {done ? <Check /> : <Circle />}
      {children}
    </span>
  )
}

async function goTo(id: string): Promise<void> {
  const place = await api.placeOf(id)
  if (place) openSession(place.key, place.rowId)
}

/** Only what the target's log proves gets a tick, and only the furthest step. */
function Steps({ receipt: { id, text, state, turn, ending, error } }: { receipt: Receipt }): ReactNode {
  const { t } = useTranslation()
  const copy = (
    <button className="link" onClick={() => attempt(api.copy(text))}>
      {t('copy')}
    </button>
  )
  switch (state) {
    case 'sent':
      return <Step done={false}>{t('receipts.sent')}</Step>
    case 'unconfirmed':
      return (
        <>
          <span data-tone="unsure" title={t('receipts.unconfirmedHint')}>
            {t('receipts.unconfirmed')}
          </span>
          <Action run={() => api.sendAgain(id)}>{t('receipts.sendAgain')}</Action>
          {copy}
        </>
      )
    case 'removed':
      return (
        <>
          <span>{t('receipts.removed')}</span>
          {copy}
        </>
      )
    case 'failed':
      return (
        <>
          <span className={`clip ${styles.step}`} data-tone="failed" title={error}>
            <X />
            {joined(turn === undefined ? t('receipts.neverRead') : t('receipts.failedIn', { turn }), error)}
          </span>
          {copy}
        </>
      )
    default:
      return (
        <>
          {state === 'accepted' && <Step done>{t('receipts.accepted')}</Step>}
          {state === 'read' && <Step done>{t('receipts.read', { turn: turn ?? '?' })}</Step>}
          {state === 'read' && ending !== undefined && (
            <span data-tone={endingTone(ending)}>{t('receipts.noAnswer', { ending: wordFor('endings', ending) })}</span>
          )}
          {state === 'answered' && (
            <button className="link" onClick={() => attempt(goTo(id))}>
              <Step done>{t('receipts.answered')}</Step>
            </button>
          )}
        </>
      )
  }
}
