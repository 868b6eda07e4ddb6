import type { ComponentProps, KeyboardEvent, ReactNode, Ref } from 'react'
import { useTranslation } from 'react-i18next'
import type { Problem } from '#shared/errors.ts'
import { isAtWork, SEND_MODES, type Parked, type Presence, type SendMode } from '#shared/messaging.ts'
import { joined } from '../locales/format.ts'
import { problemLine } from '../locales/words.ts'
import { Button } from '../ui/button.tsx'
import { Segments } from '../ui/choices.tsx'
import { Refusal } from '../ui/refusal.tsx'
import styles from './message-box.module.css'
import type { Draft, Send } from './use-draft.ts'
import { useUntilLinkIsBack } from './use-link.ts'

interface Props {
  label: string
  /** Follows the label while the box is empty. Unlike a hint it takes no room, so nothing moves as it comes and goes. */
  aside?: string
  action: string
  draft: Draft
  send: Send
  /** Taller, and focused at once. */
  inDialog?: boolean
  hint?: ReactNode
  /** Why sending would be refused now. It takes the hint's place. */
  refusal?: Problem
  ref?: Ref<HTMLTextAreaElement>
  /** Its `onKeyDown` comes first, and keeps a key to itself by preventing its default. */
  field?: ComponentProps<'textarea'>
  /** Inside the box: what stands over the text, and at the start of the row under it. */
  above?: ReactNode
  tools?: ReactNode
  /** Takes the place of the draft's refusal. */
  question?: ReactNode
  /** Controls that stand before the button. */
  children?: ReactNode
}

export function MessageBox(props: Props): ReactNode {
  const { label, aside, action, draft, send, inDialog, hint, refusal, ref, field, above, tools, question, children } =
    props
  useUntilLinkIsBack(draft.refusal, draft.forgetRefusal)

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>): void {
    // During composition the keys are the input method's: Enter picks a candidate, and Escape drops them.
    if (event.nativeEvent.isComposing) return event.stopPropagation()
    field?.onKeyDown?.(event)
    if (event.defaultPrevented) return
    if (event.key === 'Escape' && !inDialog) event.currentTarget.blur()
    if (event.key !== 'Enter' || event.shiftKey) return
    event.preventDefault()
    draft.submit(send)
  }

  return (
    <div className={styles.message}>
      <div className={styles.box} data-tall={inDialog}>
        {above}
        <textarea
          {...field}
          ref={ref}
          aria-label={label}
          placeholder={joined(label, aside)}
          autoFocus={inDialog}
          rows={1}
          value={draft.text}
          onChange={({ target }) => draft.write(target.value)}
          onKeyDown={onKeyDown}
        />
        <div className={styles.controls}>
          <div className={styles.tools}>{tools}</div>
          {children}
          <Button primary isDisabled={draft.isSending} onPress={() => draft.submit(send)}>
            <span className="clip">{action}</span>
          </Button>
        </div>
      </div>
      {question ||
        (draft.refusal ? (
          <Refusal problem={draft.refusal} />
        ) : refusal ? (
          <p className="dim">{problemLine(refusal)}</p>
        ) : (
          <p className={`dim ${styles.hint}`}>{hint}</p>
        ))}
    </div>
  )
}

export function ModeChoice({ mode, onChange }: { mode: SendMode; onChange: (mode: SendMode) => void }): ReactNode {
  const { t } = useTranslation()
  return (
    <Segments
      label={t('composer.mode')}
      value={mode}
      options={SEND_MODES.map((name) => [name, t(`settings.choices.${name}`)])}
      onChange={onChange}
    />
  )
}

/** What sending will do, where that is anything but to start a turn. */
export function Effect({
  presence,
  mode,
  parked,
}: {
  presence: Presence
  mode: SendMode
  parked: Parked[]
}): ReactNode {
  const { t } = useTranslation()
  if (isAtWork(presence)) return t(`composer.effects.${presence}.${mode}`)
  return parked.length > 0 && <span data-tone="unsure">{t('composer.parkedFirst', { count: parked.length })}</span>
}
