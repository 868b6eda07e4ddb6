import { useId, type KeyboardEvent, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { DraftedReply as Reply } from '#shared/drafts.ts'
import type { Question } from '#shared/messaging.ts'
import { Markdown } from '../text/markdown.tsx'
import { Button } from '../ui/button.tsx'
import { Refusal } from '../ui/refusal.tsx'
import { TextField } from '../ui/text-field.tsx'
import styles from './ask-card.module.css'
import { useDraft } from './use-draft.ts'

export function Questions({
  draftName,
  questions,
  isPending,
  onAnswer,
  onEnter,
}: {
  draftName: string
  questions: Question[]
  isPending: boolean
  onAnswer: (replies: Reply[]) => void
  onEnter: (replies: Reply[]) => void
}): ReactNode {
  const { t } = useTranslation()
  const draft = useDraft(draftName)
  const drafted = JSON.parse(draft.text || '[]') as Reply[]
  const replies = questions.map(({ id }, index): Reply =>
    drafted[index]?.id === id ? drafted[index] : { id, selected: [] },
  )
  const answers = replies.map(({ id, selected, custom }) => ({ id, selected, custom: custom?.trim() || undefined }))
  const skipped = questions.map(({ id }) => ({ id, selected: [] }))
  const answered = answers.filter(({ selected, custom }) => selected.length > 0 || custom).length
  const isComplete = answered === answers.length

  /** Enter answers, or goes on to the next question that has no answer. */
  function onKeyDown({ key, nativeEvent, target, currentTarget }: KeyboardEvent): void {
    if (key !== 'Enter' || nativeEvent.isComposing || !(target instanceof HTMLInputElement)) return
    const open = answers.findIndex(({ selected, custom }) => selected.length === 0 && !custom)
    if (open === -1) onEnter(answers)
    else currentTarget.children[open]?.querySelector('input')?.focus()
  }
  return (
    <>
      <div className={styles.questions} onKeyDown={onKeyDown}>
        {questions.map((question, index) => (
          <QuestionFields
            key={question.id}
            question={question}
            reply={replies[index]!}
            onChange={(reply) =>
              draft.write(JSON.stringify(replies.with(index, { ...reply, question: question.question })))
            }
          />
        ))}
      </div>
      <footer>
        {/* To DSH, a question with nothing chosen is skipped. Typed words are never thrown away with it. */}
        <Button
          isDisabled={isComplete && answers.some(({ custom }) => custom)}
          isPending={isPending}
          onPress={() => onAnswer(isComplete ? skipped : answers)}
        >
          {t(answered > 0 && !isComplete ? 'inbox.skipRest' : 'inbox.skip')}
        </Button>
        <Button primary isDisabled={!isComplete} isPending={isPending} onPress={() => onAnswer(answers)}>
          {t('inbox.answer')}
        </Button>
      </footer>
      {draft.refusal && <Refusal problem={draft.refusal} />}
    </>
  )
}

/** With one choice allowed, an option and the user's own words exclude each other. */
function QuestionFields({
  question,
  reply,
  onChange,
}: {
  question: Question
  reply: Reply
  onChange: (reply: Reply) => void
}): ReactNode {
  const { t } = useTranslation()
  const group = useId()
  const { id, selected, custom = '' } = reply
  const { multiSelect, options, detail } = question
  const choose = (label: string, isOn: boolean): void =>
    onChange(
      multiSelect
        ? { id, custom, selected: isOn ? [...selected, label] : selected.filter((other) => other !== label) }
        : { id, selected: [label] },
    )
  return (
    <fieldset className={styles.question}>
      <legend className="selectable">{question.question}</legend>
      {detail && (
        <div data-detail>
          <Markdown text={detail} />
        </div>
      )}
      {options.map(({ label, description }) => (
        <label key={label} className={styles.option}>
          <input
            type={multiSelect ? 'checkbox' : 'radio'}
            name={group}
            checked={selected.includes(label)}
            onChange={({ target }) => choose(label, target.checked)}
          />
          <span>
            {label} <span className="dim">{description}</span>
          </span>
        </label>
      ))}
      <TextField
        label={t(options.length > 0 ? 'inbox.other' : 'inbox.yourAnswer')}
        maxLength={undefined}
        value={custom}
        onChange={(text) => onChange({ id, custom: text, selected: multiSelect ? selected : [] })}
      />
    </fieldset>
  )
}
