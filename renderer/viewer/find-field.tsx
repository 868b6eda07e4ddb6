import { ChevronDown, ChevronUp } from 'lucide-react'
import { useEffect, useEffectEvent, useRef, type KeyboardEvent, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useCall } from '../engine/queries.ts'
import { IconButton } from '../ui/button.tsx'
import { TextField } from '../ui/text-field.tsx'
import { useKeys } from '../ui/use-keys.ts'
import { soughtIn, type Look } from '../window/place.ts'
import { ledgerViewOf, useViewing } from '../window/viewing.ts'
import { stepFrom, tallyOf, type Spot } from './stepping.ts'

function spotOf(look: Look): Spot | undefined {
  return look.rowId === undefined ? undefined : { rowId: look.rowId, index: soughtIn(look).index }
}

/** With `onLeave` it was asked for, and so takes the keyboard. */
export function FindField({ onLeave }: { onLeave?: () => void }): ReactNode {
  const { t } = useTranslation()
  const viewing = useViewing()
  const { key, find, latest, set } = viewing
  const input = useRef<HTMLInputElement>(null)
  const { data, isPlaceholderData } = useCall(
    'find',
    find === '' ? undefined : [key, find, ledgerViewOf(viewing).filter],
  )
  const found = isPlaceholderData ? undefined : data
  const focus = (): void => input.current?.select()
  useKeys({ '/': focus, 'mod+f': focus })

  /** With a step of 0, the selected row stays if it matches. */
  function move(step: -1 | 0 | 1): void {
    const spot = stepFrom(found ?? [], spotOf(latest()), step)
    if (spot) set({ rowId: spot.rowId, reveals: true, match: { ...spot, isUnseen: true } })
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

  const { index = '–', count } = tallyOf(found ?? [], spotOf(viewing))
  const tally = count > 0 ? t('session.matches', { index, count }) : t(found ? 'session.noMatches' : 'session.finding')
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
