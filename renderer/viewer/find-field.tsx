import { ChevronDown, ChevronUp } from 'lucide-react'
import { useEffect, useEffectEvent, useRef, type KeyboardEvent, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { partitionPoint } from '#shared/sorted.ts'
import { useCall } from '../engine/queries.ts'
import { IconButton } from '../ui/button.tsx'
import { TextField } from '../ui/text-field.tsx'
import { useKeys } from '../ui/use-keys.ts'
import { useViewing } from '../window/viewing.ts'

/** With `onLeave` it was asked for, and so takes the keyboard. */
export function FindField({ onLeave }: { onLeave?: () => void }): ReactNode {
  const { t } = useTranslation()
  const { key, find, rowId: selected, set, jump } = useViewing()
  const input = useRef<HTMLInputElement>(null)
  const { data, isPlaceholderData } = useCall('find', find === '' ? undefined : [key, find])
  const found = isPlaceholderData ? undefined : data
  const focus = (): void => input.current?.select()
  useKeys({ '/': focus, 'mod+f': focus })

  /** With a step of 0, the selected row stays if it matches. */
  function move(step: -1 | 0 | 1): void {
    if (!found?.length) return
    const index = partitionPoint(
      found,
      (rowId) => rowId < (selected ?? 0) + Number(step === 1 && selected !== undefined),
    )
    jump(found.at((index - Number(step === -1)) % found.length))
  }
  const answered = found && find
  // A text that came back with its place has been looked for already, and the view stays as it was left.
  const typed = useRef<string>(undefined)
  const showFirst = useEffectEvent(() => {
    if (typed.current === find) move(0)
    typed.current = undefined
  })
  useEffect(() => (answered ? showFirst() : undefined), [answered])

  function onKeyDown(event: KeyboardEvent): void {
    if (event.nativeEvent.isComposing) return
    if (event.key === 'Enter') move(event.shiftKey ? -1 : 1)
    if (event.key !== 'Escape') return
    set({ find: '' })
    input.current?.blur()
    onLeave?.()
  }

  const place = found?.indexOf(selected ?? -1) ?? -1
  const tally = found?.length
    ? t('session.matches', { index: place < 0 ? '–' : place + 1, count: found.length })
    : t(found ? 'session.noMatches' : 'session.finding')
  return (
    <>
      <TextField
        ref={input}
        type="search"
        autoFocus={onLeave !== undefined && find === ''}
        onBlur={find === '' ? onLeave : undefined}
        label={t('session.find')}
        value={find}
        onChange={(text) => {
          typed.current = text
          set({ find: text })
        }}
        onKeyDown={onKeyDown}
      >
        {find === '' ? <kbd>/</kbd> : <output>{tally}</output>}
      </TextField>
      {find !== '' && (
        <>
          <IconButton icon={ChevronUp} label={t('session.previousMatch')} onPress={() => move(-1)} />
          <IconButton icon={ChevronDown} label={t('session.nextMatch')} onPress={() => move(1)} />
        </>
      )}
    </>
  )
}
