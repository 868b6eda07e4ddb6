import { MessageCircleQuestion, ShieldAlert } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { DRAFTS } from '#shared/drafts.ts'
import { toProblem, type Problem } from '#shared/errors.ts'
import type { Answer, AskContext, WaitingAsk } from '#shared/messaging.ts'
import { api } from '../engine/api.ts'
import { joined, when } from '../locales/format.ts'
import { Code } from '../text/code.tsx'
import { Button } from '../ui/button.tsx'
import { Refusal } from '../ui/refusal.tsx'
import { openSession } from '../window/navigation.ts'
import styles from './ask-card.module.css'
import { Questions } from './questions.tsx'
import { useUntilLinkIsBack } from './use-link.ts'
import { useSteady } from './use-steady.ts'

/** A longer command may not be in view all at once. */
const SHORT_LINES = 3
const BLANK_RUN = /\n(?:[ \t]*\n){3,}/g

interface Props {
  item: WaitingAsk
  /** It says which session asks. */
  named?: boolean
  /** Stands after the time. */
  children?: ReactNode
}

/** An approval or a question, answerable in place. */
export function AskCard({ item, named, children }: Props): ReactNode {
  const { t } = useTranslation()
  const [isAnswering, setAnswering] = useState(false)
  const [refusal, setRefusal] = useState<Problem>()
  useUntilLinkIsBack(refusal, () => setRefusal(undefined))
  const { context } = item
  const { ref, isSteady, isSteadyNow } = useSteady<HTMLElement>(context?.call?.text)
  // Unlike a disabled button, a pending one keeps the keyboard's focus.
  const isPending = isAnswering || !isSteady
  const heading =
    item.kind === 'question'
      ? t('inbox.question')
      : item.isUnreadable
        ? t('inbox.someApproval')
        : t('inbox.approval', { tool: item.tool })
  const lines = context?.call?.lines ?? 0

  function answer(value: Answer): void {
    if (isSteadyNow()) submit(value)
  }

  /** Unlike a click, a key cannot land on a card that has just moved there. */
  function submit(value: Answer): void {
    if (isAnswering) return
    setAnswering(true)
    void api
      .answer(item.id, value)
      .catch((error: unknown) => setRefusal(toProblem(error)))
      .finally(() => setAnswering(false))
  }

  return (
    <article
      ref={ref}
      className={styles.card}
      data-own={named ? undefined : item.kind}
      aria-label={joined(heading, context?.title)}
    >
      <header>
        {item.kind === 'approval' ? <ShieldAlert data-tone="unsure" /> : <MessageCircleQuestion data-tone="unsure" />}
        <strong>{heading}</strong>
        {lines > SHORT_LINES && <strong data-tone="unsure">{t('inbox.lines', { count: lines })}</strong>}
        {named && context?.key !== undefined && (
          <button className="link clip" onClick={() => openSession(context.key, context.rowId)}>
            {context.title ?? t('untitled')}
          </button>
        )}
        <span className="mono dim clip" title={context?.directory}>
          {context?.key === undefined ? item.sessionId : context.directory}
        </span>
        <time className="dim">{when(item.since)}</time>
        {children}
      </header>
      {item.isUnreadable ? (
        <p data-tone="unsure">{t('inbox.unreadable')}</p>
      ) : item.kind === 'question' ? (
        <Questions
          draftName={DRAFTS.answer(item)}
          questions={item.questions}
          isPending={isPending}
          onAnswer={(answers) => answer({ answers })}
          onEnter={(answers) => submit({ answers })}
        />
      ) : (
        <>
          <Call context={context} />
          {context?.isReadOnly && <p data-tone="unsure">{t('inbox.readOnly')}</p>}
          <footer>
            <p className="selectable">{item.reason}</p>
            <Button isPending={isPending} onPress={() => answer('rejected')}>
              {t('inbox.reject')}
            </Button>
            <Button primary isPending={isPending || !context} onPress={() => answer('allowed-once')}>
              {t('inbox.allow')}
            </Button>
          </footer>
        </>
      )}
      {refusal && <Refusal problem={refusal} />}
    </article>
  )
}

/** Blank lines are folded, since enough of them would pass for the command's end. */
function Call({ context }: { context: AskContext | undefined }): ReactNode {
  const { t } = useTranslation()
  if (!context?.call) return <p data-tone={context && 'unsure'}>{t(context ? 'inbox.noCall' : 'inbox.readingCall')}</p>
  const { text, language, omittedChars } = context.call
  const folded = text.replace(BLANK_RUN, (run) => `\n${t('inbox.blankLines', { count: run.split('\n').length - 2 })}\n`)
  return (
    <>
      <Code text={folded} language={language} />
      {omittedChars > 0 && <p data-tone="unsure">{t('inbox.cut', { count: omittedChars })}</p>}
    </>
  )
}
