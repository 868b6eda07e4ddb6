import { MessageCircleQuestion, ShieldAlert } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { toProblem, type Problem } from '#shared/errors.ts'
import type { Answer, InboxItem } from '#shared/harness.ts'
import { api } from '../engine/api.ts'
import { openSession } from '../frame/navigation.ts'
import { Code } from '../text/code.tsx'
import { Button } from '../ui/button.tsx'
import { joined, when } from '../ui/format.ts'
import { Refusal } from '../ui/refusal.tsx'
import styles from './ask-card.module.css'
import { Questions } from './questions.tsx'

/** An approval or a question, answerable in place. With `named`, it says which session asks. */
export function AskCard({ item, named }: { item: InboxItem; named?: boolean }): ReactNode {
  const { t } = useTranslation()
  const [isAnswering, setAnswering] = useState(false)
  const [refusal, setRefusal] = useState<Problem>()
  const { context } = item
  const heading = item.kind === 'approval' ? t('inbox.approval', { tool: item.tool }) : t('inbox.question')

  function answer(value: Answer, clicks = 1): void {
    // The next card moves into this one's place, where the second half of a double click would answer it too.
    if (clicks > 1) return
    setAnswering(true)
    void api
      .answer(item.id, value)
      .catch((error: unknown) => setRefusal(toProblem(error)))
      .finally(() => setAnswering(false))
  }

  return (
    <article className={styles.card} aria-label={joined(heading, context?.title)}>
      <header>
        {item.kind === 'approval' ? <ShieldAlert data-tone="unsure" /> : <MessageCircleQuestion data-tone="unsure" />}
        <strong>{heading}</strong>
        {named && context?.key !== undefined && (
          <button className="link clip" onClick={() => openSession(context.key, context.rowId)}>
            {context.title ?? t('untitled')}
          </button>
        )}
        <span className="mono dim clip">{context?.key === undefined ? item.sessionId : context.directory}</span>
        <time className="dim">{when(item.since)}</time>
      </header>
      {item.kind === 'question' ? (
        <Questions questions={item.questions} isDisabled={isAnswering} onAnswer={(answers) => answer({ answers })} />
      ) : (
        <>
          {context?.call && <Code text={context.call.text} language={context.call.language} />}
          {context?.call && context.call.omittedChars > 0 && (
            <p data-tone="unsure">{t('inbox.cut', { count: context.call.omittedChars })}</p>
          )}
          {!context?.call && <p data-tone={context && 'unsure'}>{t(context ? 'inbox.noCall' : 'inbox.readingCall')}</p>}
          <footer>
            <p className="selectable">{item.reason}</p>
            <Button isDisabled={isAnswering} onClick={({ detail }) => answer('rejected', detail)}>
              {t('inbox.reject')}
            </Button>
            <Button
              primary
              isDisabled={isAnswering || !context}
              onClick={({ detail }) => answer('allowed-once', detail)}
            >
              {t('inbox.allow')}
            </Button>
          </footer>
        </>
      )}
      {refusal && <Refusal problem={refusal} />}
    </article>
  )
}
