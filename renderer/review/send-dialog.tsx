import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { AgentRow } from '#shared/agents.ts'
import { DRAFTS } from '#shared/drafts.ts'
import { inReadingOrder } from '#shared/review.ts'
import { MessageBox } from '../messaging/message-box.tsx'
import { useDraft } from '../messaging/use-draft.ts'
import { Button } from '../ui/button.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { Quote } from './comment-card.tsx'
import styles from './review.module.css'
import type { Comments } from './use-comments.ts'

interface Props {
  agent: AgentRow
  /** The state that was reviewed. */
  snapshot: string | undefined
  comments: Comments
  onClose: () => void
}

/** Shows all that the agent is about to be sent, and takes a note on the whole. */
export function SendDialog({ agent, snapshot, comments, onClose }: Props): ReactNode {
  const { t } = useTranslation()
  const draft = useDraft(DRAFTS.review(agent.id))

  async function send(note: string, goAhead = false): Promise<void> {
    await comments.send({ note, snapshot, goAhead })
    onClose()
  }

  return (
    <Dialog title={t('review.sendTitle', { name: agent.name })} onClose={onClose}>
      <ul
        className={`scroll ${styles.outgoing}`}
        tabIndex={0}
        aria-label={t('review.comments', { count: comments.drafts.length })}
      >
        {inReadingOrder(comments.drafts).map((comment) => (
          <li key={comment.id}>
            <Quote comment={comment} />
            <p className="selectable">{comment.text}</p>
          </li>
        ))}
      </ul>
      {comments.isInDoubt && <p data-tone="unsure">{t('review.inDoubt')}</p>}
      <MessageBox
        label={t('review.note')}
        action={t('composer.send')}
        draft={draft}
        send={(note) => send(note)}
        hint={t(agent.pane?.hasAgent ? 'review.sendHint' : 'review.noAgent')}
        inDialog
      >
        {draft.refusal?.reason === 'editor-unrecognised' && (
          <Button onPress={() => draft.submit((note) => send(note, true))}>{t('agents.next.goAhead')}</Button>
        )}
      </MessageBox>
    </Dialog>
  )
}
