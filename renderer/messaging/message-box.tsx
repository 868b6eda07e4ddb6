import type { ReactNode, Ref } from 'react'
import { useTranslation } from 'react-i18next'
import type { Problem } from '#shared/errors.ts'
import { SEND_MODES, type Parked, type Presence, type SendMode } from '#shared/messaging.ts'
import { problemLine } from '../locales/words.ts'
import { Button } from '../ui/button.tsx'
import { Segments } from '../ui/choices.tsx'
import { Refusal } from '../ui/refusal.tsx'
import styles from './message-box.module.css'
import { isAtWork } from './presence.tsx'
import type { Draft, Send } from './use-draft.ts'

interface Props {
  label: string
  action: string
  draft: Draft
  send: Send
  /** Taller, and focused at once. */
  inDialog?: boolean
  hint?: ReactNode
  /** Why sending would be refused now. It takes the hint's place. */
  refusal?: Problem
  ref?: Ref<HTMLTextAreaElement>
  /** Controls that stand before the button. */
  children?: ReactNode
}

export function MessageBox({ label, action, draft, send, inDialog, hint, refusal, ref, children }: Props): ReactNode {
  const words = refusal ? problemLine(refusal) : hint
  return (
    <div className={styles.message}>
      <div className={styles.box} data-tall={inDialog}>
        <textarea
          ref={ref}
          aria-label={label}
          placeholder={label}
          autoFocus={inDialog}
          rows={1}
          value={draft.text}
          onChange={({ target }) => draft.write(target.value)}
          onKeyDown={(event) => {
            if (event.key === 'Escape' && !inDialog) event.currentTarget.blur()
            // During composition, Enter picks a candidate.
            if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return
            event.preventDefault()
            draft.submit(send)
          }}
        />
        <div className={styles.controls}>
          {children}
          <Button primary isDisabled={draft.isSending} onPress={() => draft.submit(send)}>
            <span className="clip">{action}</span>
          </Button>
        </div>
      </div>
      {draft.refusal ? <Refusal problem={draft.refusal} /> : words && <p className="dim">{words}</p>}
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

/** What sending will do to a session in its present state. */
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
  // A turn opens with everything that was steered, in order, and then the first message of the queue.
  const overtaken = mode === 'steer' ? parked.filter((waiting) => waiting.mode === 'queue').length : 0
  const ahead = parked.length - overtaken
  return (
    <>
      {t(`composer.effects.${presence}`)}
      {ahead > 0 && <span data-tone="unsure"> {t('composer.parkedFirst', { count: ahead })}</span>}
      {overtaken > 0 && <span data-tone="unsure"> {t('composer.parkedAfter', { count: overtaken })}</span>}
    </>
  )
}
