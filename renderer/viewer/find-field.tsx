import { ChevronDown, ChevronUp } from 'lucide-react'
import { useEffect, useEffectEvent, useRef, type KeyboardEvent, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { partitionPoint } from '#shared/sorted.ts'
import { useCall } from '../engine/queries.ts'
import { IconButton } from '../ui/button.tsx'
import { TextField } from '../ui/text-field.tsx'
import { useKeys } from '../ui/use-keys.ts'
import { selectRow, useNavigation } from '../window/navigation.ts'
import { useViewing } from '../window/viewing.ts'

export function FindField(): ReactNode {
  const { t } = useTranslation()
  const { key, find, set } = useViewing()
  const input = useRef<HTMLInputElement>(null)
  const selected = useNavigation(({ place }) => place.rowId)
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
    set({ tab: 'all' })
    selectRow(found.at((index - Number(step === -1)) % found.length))
  }
  const answered = found && find
  const showFirst = useEffectEvent(() => move(0))
  useEffect(() => (answered ? showFirst() : undefined), [answered])

  function onKeyDown(event: KeyboardEvent): void {
    if (event.nativeEvent.isComposing) return
    if (event.key === 'Enter') move(event.shiftKey ? -1 : 1)
    if (event.key !== 'Escape') return
    set({ find: '' })
    input.current?.blur()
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
        label={t('session.find')}
        value={find}
        onChange={(text) => set({ find: text })}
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
