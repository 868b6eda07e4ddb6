import { useEffect, useState, type ComponentProps, type DragEvent, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { commandIn, widens, type Controls, type Setup } from '#shared/composing.ts'
import { refresh, useCall } from '../engine/queries.ts'
import { problemText } from '../locales/words.ts'
import { Button } from '../ui/button.tsx'
import { attach, hasImages, PickImages, Thumbnails, whenAttached } from './images.tsx'
import { MessageBox } from './message-box.tsx'
import styles from './prompt-box.module.css'
import { ContextGauge, SetupControls } from './setup-controls.tsx'
import { useCompletion } from './use-completion.tsx'
import type { Send } from './use-draft.ts'
import { useHasControls } from './use-link.ts'
import { useWidening } from './use-widening.tsx'

interface Props extends Omit<ComponentProps<typeof MessageBox>, 'send' | 'field' | 'above' | 'tools' | 'question'> {
  /** The session whose commands are offered. A new one has none yet. */
  sessionId?: string
  /** Undefined until it is known. What it lacks is shown as DSH's default. */
  controls: Partial<Controls> | undefined
  onChoose: (change: Setup) => void
  /** `asText` is set once the user has said that it is no command. */
  send: (text: string, draftName: string, asText: boolean) => Promise<unknown>
}

/** A message box for a prompt of the user's own, with images, commands, and the model and permissions that it meets. */
export function PromptBox({ sessionId, controls, onChoose, send, draft, children, ...box }: Props): ReactNode {
  const { t } = useTranslation()
  const hasControls = useHasControls()
  const isOldDsh = useCall('link', []).data?.protocol === 'dotted'
  // With no DSH at all, an image can still wait in its draft.
  const takesImages = !isOldDsh
  const choices = useCall('choices', hasControls ? [] : undefined).data
  // DSH's defaults can be changed in its own page, which no event tells of.
  useEffect(() => (hasControls ? refresh('choices') : undefined), [hasControls])
  const completion = useCompletion(draft, sessionId, hasControls ? (choices?.permissions ?? []) : undefined)
  const widening = useWidening()
  const [isOver, setOver] = useState(false)
  const setup = controls && {
    model: controls.model ?? choices?.usual.model,
    permission: controls.permission ?? choices?.usual.permission,
  }

  function ifAllowed(permission: string | undefined, go: () => void): void {
    const isWider = permission !== undefined && !controls?.isSideThread && widens(setup?.permission, permission)
    if (isWider) widening.ask(permission, go)
    else go()
  }

  function submit(sender: Send, permission?: string): void {
    const go = (): void => ifAllowed(permission, () => draft.submit(sender))
    const attached = whenAttached(draft)
    if (attached) void attached.then((isWhole) => isWhole && go())
    else go()
  }

  function onDrag(event: DragEvent): void {
    if (!takesImages || !hasImages(event.dataTransfer)) return
    event.preventDefault()
    setOver(event.type === 'dragover')
    if (event.type === 'drop') attach(draft, [...event.dataTransfer.files])
  }

  const command = commandIn(draft.text)
  // Sending connects, so the command may run in a DSH whose presets are not known here yet.
  const isPreset =
    !isOldDsh && command?.name === 'permission' && (choices?.permissions.includes(command.rest) ?? command.rest !== '')
  const { refusal } = draft
  const isNoCommand = command && (refusal?.reason === 'unknown-command' || refusal?.reason === 'old-dsh')
  return (
    <div
      className={styles.prompt}
      data-takes-images={takesImages || undefined}
      data-over={isOver || undefined}
      onDragOver={onDrag}
      onDragLeave={onDrag}
      onDrop={onDrag}
    >
      {completion.list}
      <MessageBox
        {...box}
        draft={{ ...draft, submit: (sender) => submit(sender, isPreset ? command.rest : undefined) }}
        send={(text, name) => send(text, name, false)}
        field={{
          ...completion.field,
          onPaste(event) {
            const { clipboardData: data } = event
            // Cells or rich text come with a picture of themselves, which is not what is meant.
            const isText = data.types.includes('text/html') && data.getData('text/plain') !== ''
            if (!takesImages || !hasImages(data) || isText) return
            event.preventDefault()
            attach(draft, [...data.files])
          },
        }}
        above={<Thumbnails draft={draft} />}
        tools={
          <>
            {takesImages && <PickImages draft={draft} />}
            {choices && setup && (
              <SetupControls
                choices={choices}
                setup={setup}
                isSideThread={controls.isSideThread}
                onChoose={(change) => ifAllowed(change.permission, () => onChoose(change))}
              />
            )}
          </>
        }
        question={
          isNoCommand && (
            <div role="alert" className={styles.question}>
              <span data-tone="unsure">{problemText(refusal).message}</span>
              <Button onPress={() => submit((text, name) => send(text, name, true))}>{t('slash.sendAsText')}</Button>
            </div>
          )
        }
      >
        {controls?.context && <ContextGauge {...controls.context} />}
        {children}
      </MessageBox>
      {widening.dialog}
    </div>
  )
}
