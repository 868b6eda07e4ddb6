import { ArrowLeft, FileQuestion } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { isActive, type AgentRow } from '#shared/agents.ts'
import { toProblem } from '#shared/errors.ts'
import type { ReviewScope } from '#shared/review.ts'
import { AgentsScreen } from '../agents/agents-screen.tsx'
import { Attempts } from '../agents/attempts.tsx'
import { LandingNote } from '../agents/landed.tsx'
import { useFleet } from '../agents/store.ts'
import { useSeen } from '../agents/use-seen.ts'
import { useCall } from '../engine/queries.ts'
import { joined, lastPart, when } from '../locales/format.ts'
import { Button } from '../ui/button.tsx'
import { Select } from '../ui/choices.tsx'
import { Broken, Empty } from '../ui/empty.tsx'
import { Progress } from '../ui/progress.tsx'
import { Refusal } from '../ui/refusal.tsx'
import { useKeys } from '../ui/use-keys.ts'
import { useKept } from '../window/kept.ts'
import { showAgent, showReview, useNavigation } from '../window/navigation.ts'
import { ChangedFiles } from './changed-files.tsx'
import { LandButton } from './land-button.tsx'
import styles from './review.module.css'
import { SendDialog } from './send-dialog.tsx'
import { useComments } from './use-comments.ts'
import { useReviewState } from './use-review-state.ts'

/** A review takes the whole of the Agents screen. */
export function AgentsOrReview(): ReactNode {
  const id = useNavigation(({ place }) => (place.isReview ? place.agent : undefined))
  const fleet = useFleet()
  const agent = fleet?.agents.find((row) => row.id === id)
  return agent ? <ReviewScreen key={agent.id} agent={agent} /> : <AgentsScreen />
}

function ReviewScreen({ agent }: { agent: AgentRow }): ReactNode {
  const { t } = useTranslation()
  const { id, name, title = name, project, from, check } = agent
  const { state, error, changedFiles, renew } = useReviewState(id)
  const comments = useComments(id)
  useSeen(agent)
  const [isSending, setSending] = useState(false)

  const { sent } = comments
  const since = state?.snapshot && sent?.snapshot !== state.snapshot ? sent?.snapshot : undefined
  const rounds = Array.from({ length: state && state.rounds > 1 ? state.rounds : 0 }, (_, at) => String(at + 1))
  // Each review that is sent starts the choice afresh, with what has changed since.
  const [chosen, choose] = useKept<string>(`review ${id} ${sent?.at} scope`, 'since')
  const view = rounds.includes(chosen) || (chosen === 'since' && since) ? chosen : 'all'
  const scope: ReviewScope = view === 'all' ? view : view === 'since' ? { since: since! } : { round: Number(view) }
  const asked = useCall('reviewChanges', state && !comments.isLoading ? [id, state, scope] : undefined)
  const changes = asked.isPlaceholderData ? undefined : asked.data
  /** The id of the exact state of the files that is on screen. */
  const snapshot = changes ? state?.snapshot : undefined

  // A review is of a state, so none is sent until that is known.
  const count =
    changes === undefined && !error && !asked.error
      ? 0
      : comments.drafts.filter(({ text }) => text.trim() !== '').length
  function send(): void {
    comments.edit()
    if (count > 0) setSending(true)
  }
  useKeys({ s: send, r: renew })

  const chooser = (since || rounds.length > 0) && (
    <div className={styles.chooser}>
      <Select
        label={t('review.scope')}
        any={t('review.all')}
        value={view === 'all' ? undefined : view}
        options={[
          ...(since ? [['since', t('review.since')] as const] : []),
          ...rounds.map((round) => [round, t('review.round', { round })] as const),
        ]}
        onChange={(next) => choose(next ?? 'all')}
      />
    </div>
  )
  const caveats = [
    comments.isInDoubt && t('review.inDoubt'),
    changes?.files.length &&
      changes.alongside?.length &&
      t('review.alongside', { names: changes.alongside.join(', ') }),
    changes?.isApproximate && t('review.approximate'),
    changes?.truncated && t('review.truncated'),
  ].filter((text) => typeof text === 'string')
  const failure = error ?? asked.error
  return (
    <main className={styles.screen} aria-label={t('review.title')} data-snapshot={snapshot}>
      <header className={styles.header}>
        <button className={styles.back} onClick={() => showAgent(id)}>
          <ArrowLeft />
          {t('screens.agents')}
        </button>
        <h1 className="clip selectable">{title}</h1>
        <span className={`dim clip ${styles.facts}`}>
          {joined(
            project && lastPart(project),
            from && t('review.from', { from }),
            check && t('review.check', { command: check.command }),
          )}
        </span>
        {count > 0 && <Button onPress={send}>{t('review.send', { count })}</Button>}
        <LandButton agent={agent} snapshot={changedFiles > 0 ? undefined : snapshot} />
      </header>
      <div className={styles.attempts}>
        <Attempts agent={agent} onPick={showReview} />
      </div>
      <LandingNote agent={agent} className={styles.landed} />
      <div role="status" className={styles.notes}>
        {changedFiles > 0 ? (
          <p>
            <span data-tone="unsure">{t('review.outdated', { count: changedFiles })}</span>
            <button className="link" onClick={renew}>
              {t('review.renew')}
            </button>
          </p>
        ) : (
          sent &&
          !since && (
            <p className="dim">
              {joined(
                t(`review.receipts.${sent.receipt}`, { time: when(sent.at) }),
                snapshot && !isActive(agent.status) && t('review.noneSince'),
              )}
            </p>
          )
        )}
        {caveats.map((text) => (
          <p key={text} data-tone="unsure">
            {text}
          </p>
        ))}
        {agent.machine !== undefined && <p className="dim">{t('landing.elsewhere')}</p>}
        {comments.error && <Refusal problem={toProblem(comments.error)} />}
      </div>
      {failure ? (
        <Broken error={failure}>
          <Button onPress={renew}>{t('retry')}</Button>
          {chooser}
        </Broken>
      ) : changes === null ? (
        <Empty icon={FileQuestion} title={t('review.noRepository')} />
      ) : changes ? (
        <ChangedFiles
          taskId={id}
          view={view}
          changes={changes}
          comments={comments}
          sent={view === 'since' || (view === 'all' && !since) ? (sent?.comments ?? []) : []}
          chooser={chooser}
        />
      ) : (
        <div className={styles.waiting}>
          <Progress label={t('review.reading')} />
        </div>
      )}
      {isSending && (
        <SendDialog agent={agent} snapshot={state?.snapshot} comments={comments} onClose={() => setSending(false)} />
      )}
    </main>
  )
}
