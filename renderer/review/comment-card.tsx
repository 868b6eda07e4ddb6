import { useEffect, useRef, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { LineComment } from '#shared/review.ts'
import { joined } from '../locales/format.ts'
import styles from './comment-card.module.css'
import { spelledOut } from './pieces.ts'
import type { Comments } from './use-comments.ts'

interface Props {
  comment: LineComment
  comments: Comments
  /** Its line does not show, so it says which that was. */
  isApart?: boolean
  /** The keyboard has no more to do in it. */
  onLeave: () => void
}

export function Quote({ comment: { path, line, quote } }: { comment: LineComment }): ReactNode {
  return <p className="mono dim clip">{joined(`${path}:${line}`, spelledOut(quote))}</p>
}

export function CommentCard({ comment, comments, isApart, onLeave }: Props): ReactNode {
  const { t } = useTranslation()
  const isDraft = comments.drafts.includes(comment)
  const { editing } = comments
  const isOpen = isDraft && editing?.id === comment.id
  const label = t('review.commentOn', { line: comment.line })

  function close(): void {
    comments.edit()
    onLeave()
  }

  function remove(): void {
    comments.write({ ...comment, text: '' })
    close()
  }

  return (
    <article className={styles.card} aria-label={label} data-open={isOpen || undefined}>
      {isApart && <Quote comment={comment} />}
      {isOpen ? (
        <Box
          request={editing}
          label={label}
          text={comment.text}
          onChange={(text) => comments.write({ ...comment, text })}
          onDone={close}
        />
      ) : (
        <p className={`selectable ${styles.text}`}>{comment.text}</p>
      )}
      <footer>
        <span className="dim">{t(isOpen ? 'review.boxHint' : isDraft ? 'review.notSent' : 'review.sent')}</span>
        {isDraft && (
          <>
            <button className="link" onClick={isOpen ? close : () => comments.edit(comment)}>
              {t(isOpen ? 'review.done' : 'review.edit')}
            </button>
            <button className="link" onClick={remove}>
              {t('review.delete')}
            </button>
          </>
        )}
      </footer>
    </article>
  )
}

/** A box is drawn anew whenever it is scrolled back to, and must not then take the keys from the list. */
const answered = new WeakSet<object>()

interface BoxProps {
  request: object
  label: string
  text: string
  onChange: (text: string) => void
  onDone: () => void
}

function Box({ request, label, text, onChange, onDone }: BoxProps): ReactNode {
  const box = useRef<HTMLTextAreaElement>(null)
  useEffect(() => {
    if (answered.has(request) && document.activeElement !== document.body) return
    answered.add(request)
    const element = box.current!
    element.focus({ preventScroll: true })
    element.setSelectionRange(element.value.length, element.value.length)
  }, [request])
  return (
    <textarea
      ref={box}
      aria-label={label}
      placeholder={label}
      value={text}
      onChange={({ target }) => onChange(target.value)}
      onKeyDown={(event) => {
        const isDone = event.key === 'Escape' || (event.key === 'Enter' && !event.shiftKey)
        if (!isDone || event.nativeEvent.isComposing) return
        event.preventDefault()
        onDone()
      }}
    />
  )
}
