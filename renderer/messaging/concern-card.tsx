import { Check } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { headlineOf, remarkOf, replyTo, type ConcernWords } from '#shared/concern-words.ts'
import { isStanding, type BorneOut, type Concern, type Proof } from '#shared/concerns.ts'
import { DRAFTS } from '#shared/drafts.ts'
import { taskKey } from '#shared/keys.ts'
import type { SessionEntry } from '#shared/library.ts'
import { can } from '#shared/origin.ts'
import { api } from '../engine/api.ts'
import { refetch, useCall } from '../engine/queries.ts'
import { duration, joined } from '../locales/format.ts'
import { Diff } from '../text/diff.tsx'
import { Button } from '../ui/button.tsx'
import { openSession, showAgent, useNavigation } from '../window/navigation.ts'
import { attempt } from '../window/notices.ts'
import { focusComposer } from './composer-focus.ts'
import styles from './concern-card.module.css'
import { addToDraft } from './use-draft.ts'

/** The session that a concern is of. An entry of the library is one, and so is an overview with its key. */
export type Concerned = Pick<SessionEntry, 'key' | 'id' | 'kind' | 'origin'>

export function useConcernWords(): ConcernWords {
  return useTranslation().t('concerns', { returnObjects: true })
}

/** Puts a text in the box of the session, or of its task, and goes there. Undefined if nobody can be written to. */
function useDrafter(session: Concerned): ((text: string) => Promise<void>) | undefined {
  const { key, id, kind, origin } = session
  const taskId = origin.kind === 'task' && origin.isCurrent ? origin.taskId : undefined
  const task = useCall('fleet', taskId === undefined ? undefined : []).data?.agents.find((agent) => agent.id === taskId)
  if (task?.pane?.hasAgent && task.hasFolder) {
    return async (text) => {
      await addToDraft(DRAFTS.task(task.id), text)
      focusComposer(taskKey(task.id))
      if (useNavigation.getState().place.screen !== 'agents') showAgent(task.id)
    }
  }
  if (id === undefined || kind === 'subagent' || !can(session, 'message')) return undefined
  return async (text) => {
    await addToDraft(DRAFTS.session(id), text)
    focusComposer(key)
    const { place } = useNavigation.getState()
    if (place.screen !== 'sessions' || place.key !== key) openSession(key)
  }
}

async function dismiss({ id }: Concern, isDismissed: boolean): Promise<void> {
  await api.dismissConcern(id, isDismissed)
  await Promise.all([refetch('concerns'), refetch('allConcerns')])
}

interface Props {
  session: Concerned
  /** Goes to a row of the session. Without it, the session is opened there. */
  onShow?: (rowId: number) => void
}

function showing({ session, onShow }: Props, { rowId, by }: Pick<Proof, 'rowId' | 'by'>): () => void {
  return () => (by || !onShow ? openSession(by?.key ?? session.key, rowId) : onShow(rowId))
}

/** What is in doubt, the rows that show it, and what can be done. One that no longer stands is a quiet line. */
export function ConcernCard({ concern, ...props }: Props & { concern: Concern }): ReactNode {
  const { t } = useTranslation()
  const words = useConcernWords()
  const { proofs, isDismissed } = concern
  const headline = headlineOf(concern, words)
  const draft = useDrafter(props.session)
  const show = (
    <button
      type="button"
      className={styles.link}
      onClick={showing(props, proofs.find(({ role }) => role === 'edit') ?? proofs[0] ?? concern)}
    >
      {words.show}
    </button>
  )

  if (!isStanding(concern)) {
    return (
      <p className={`dim ${styles.quiet}`} data-concern={concern.kind}>
        <span className="clip">{joined(headline, isDismissed ? words.dismissed : words.settled)}</span>
        {show}
        {isDismissed && (
          <button type="button" className={styles.link} onClick={() => attempt(dismiss(concern, false))}>
            {words.undo}
          </button>
        )}
      </p>
    )
  }
  const remark = joined(remarkOf(concern, words), concern.kind === 'loop' && duration(concern.durationMs))
  return (
    <article className={styles.card} aria-label={words.kinds[concern.kind]} data-concern={concern.kind}>
      <div className={styles.facts}>
        <p>
          <strong data-tone="unsure">{headline}</strong> <span className="dim selectable">{remark}</span>
        </p>
        {concern.kind !== 'cache-break' &&
          proofs.map((proof, index) => (
            <button
              key={index}
              type="button"
              className={styles.proof}
              title={joined(proof.text, proof.line)}
              onClick={showing(props, proof)}
            >
              <span className="dim">{words.roles[proof.role]}</span>
              <span className={`mono ${styles.lines}`}>
                {proof.text} <span data-tone="failed">{proof.line}</span>
              </span>
              {proof.by && (
                <span className="dim clip">{t('concerns.bySubagent', { title: proof.by.title ?? t('untitled') })}</span>
              )}
            </button>
          ))}
      </div>
      {concern.kind === 'cache-break' && concern.cause.changed === 'system-prompt' && (
        <div className={styles.diff}>
          <Diff path={words.systemPrompt} lines={concern.cause.diff} />
        </div>
      )}
      <footer>
        {show}
        <Button onPress={() => attempt(dismiss(concern, true))}>{words.fine}</Button>
        {draft && <Button onPress={() => attempt(draft(replyTo(concern, words)))}>{words.reply}</Button>}
      </footer>
    </article>
  )
}

/** Says quietly that an answer's claim has a run behind it. */
export function BorneOutLine({ claim, ...props }: Props & { claim: BorneOut }): ReactNode {
  const words = useConcernWords()
  return (
    <p className={`dim ${styles.quiet}`}>
      <Check data-tone="ok" />
      <button type="button" className={styles.proof} onClick={showing(props, claim.proof)}>
        <span>{words.borneOut[claim.checked]}</span>
        <span className="mono clip">{claim.proof.text}</span>
      </button>
    </p>
  )
}
