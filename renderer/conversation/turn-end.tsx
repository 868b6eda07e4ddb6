import { CircleAlert, Copy, Forward, MessagesSquare, PanelRight } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { hasFailed } from '#shared/composing.ts'
import type { EndItem } from '#shared/conversation.ts'
import { conversation } from '#shared/locales/en.ts'
import type { Overview } from '#shared/session.ts'
import { stopOf } from '#shared/spending.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { clock, dateAndTime, joined } from '../locales/format.ts'
import { endingTone } from '../locales/words.ts'
import { LimitFacts } from '../messaging/limit-card.tsx'
import { PresenceWord } from '../messaging/presence.tsx'
import { RetryButton } from '../messaging/retry-button.tsx'
import { ViewedConcerns } from '../messaging/turn-concerns.tsx'
import { Markdown } from '../text/markdown.tsx'
import { IconButton } from '../ui/button.tsx'
import { attempt, tell } from '../window/notices.ts'
import { showOverlay } from '../window/overlays.ts'
import { useRunning, useViewing } from '../window/viewing.ts'
import styles from './conversation.module.css'

interface Props {
  item: EndItem
  overview: Overview
  /** The end of what the model is thinking now. */
  thought: string | undefined
}

/** Under a turn: what it is doing now, or how it ended and what can be done with it. Both are as high, so nothing moves. */
export function TurnEnd({ item, overview, thought }: Props): ReactNode {
  const { turn, pending } = item
  const running = useRunning(turn)
  const concerns = <ViewedConcerns where={({ turnRowId }) => turnRowId === turn.id} />
  const asks = useCall('asks', running === 'waiting' ? [] : undefined).data ?? []
  // What a lone question is about, such as a plan to approve, has no room in its card.
  const details = asks.flatMap((ask) =>
    ask.sessionId === overview.liveId && ask.kind === 'question' && !ask.isUnreadable && ask.questions.length === 1
      ? ask.questions[0]!.detail || []
      : [],
  )
  if (running) {
    return (
      <>
        {concerns}
        {details.length > 0 && (
          <div className={styles.answer}>
            <Markdown text={details.join('\n\n')} />
          </div>
        )}
        <div className={styles.working}>
          <PresenceWord presence={running} />
          <span className={thought || !pending ? 'clip' : 'clip mono'}>
            {details.length === 0 && (thought || pending)}
          </span>
        </div>
      </>
    )
  }
  // Without DSH's word, a log that is being written is all that shows that the turn goes on.
  const isQuiet = turn.ending === 'completed' || (turn.ending === undefined && item.isLast && overview.live)
  return (
    <>
      {concerns}
      {!isQuiet && <Ending item={item} sessionId={overview.kind === 'subagent' ? undefined : overview.liveId} />}
      <TurnActions item={item} sessionId={overview.liveId} />
    </>
  )
}

function Ending({
  item: { turn, error, isLast },
  sessionId,
}: {
  item: EndItem
  sessionId: string | undefined
}): ReactNode {
  const { t } = useTranslation()
  const { ending = 'open' } = turn
  const tone = endingTone(ending)
  const { key } = useViewing()
  const stop = stopOf(useCall('limitStops', ending === 'aborted' ? [] : undefined).data ?? [], key, turn)
  return (
    <div className={styles.ending} data-ending={tone}>
      {tone && <CircleAlert data-tone={tone} />}
      <p className="selectable">
        <strong data-tone={tone}>
          {stop
            ? t(`limits.outcomes.stopped.${stop.scope}`)
            : Object.hasOwn(conversation.ended, ending)
              ? t(`conversation.ended.${ending as keyof typeof conversation.ended}`)
              : ending}
        </strong>{' '}
        {stop && <LimitFacts record={stop} />}
        {error?.tellingLine} <span className="mono dim">{error?.detail}</span>
      </p>
      {isLast && hasFailed(turn.ending) && sessionId !== undefined && turn.turn !== undefined && (
        <RetryButton sessionId={sessionId} turn={turn.turn} />
      )}
    </div>
  )
}

function TurnActions({ item, sessionId }: { item: EndItem; sessionId: string | undefined }): ReactNode {
  const { t } = useTranslation()
  const { key, set } = useViewing()
  const { turn, answerId, isLast } = item
  const { endSeq } = turn
  const withAnswer = (use: (text: string) => unknown) => (): void => attempt(api.textOfRow(key, answerId!).then(use))
  const inspected = answerId ?? turn.id
  return (
    <div className={styles.actions} data-last={isLast || undefined}>
      {answerId !== undefined && (
        <IconButton
          icon={Copy}
          label={t('conversation.copy')}
          onPress={withAnswer((text) => api.copy(text).then(() => tell(t('copied'))))}
        />
      )}
      {answerId !== undefined && sessionId !== undefined && (
        <IconButton
          icon={Forward}
          label={t('relay.title')}
          onPress={withAnswer((text) => showOverlay({ kind: 'relay', fromId: sessionId, text }))}
        />
      )}
      {endSeq !== undefined && turn.turn !== undefined && sessionId !== undefined && (
        <IconButton
          icon={MessagesSquare}
          label={t('aside.fromTurn', { turn: turn.turn })}
          onPress={() => showOverlay({ kind: 'aside', sessionId, turn: turn.turn })}
        />
      )}
      <IconButton
        icon={PanelRight}
        label={t('conversation.details')}
        onPress={() => set({ rowId: inspected, inspects: inspected })}
      />
      <time title={dateAndTime(turn.time)}>
        {joined(t('ledger.turn', { turn: turn.turn ?? '?' }), clock(turn.time))}
      </time>
    </div>
  )
}
