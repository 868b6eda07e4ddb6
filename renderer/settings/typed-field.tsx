import { useEffect, type KeyboardEvent, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { SETTINGS, wholeNumberIn, type SettingName } from '#shared/settings.ts'
import { LinesField, linesOf, TextField } from '../ui/text-field.tsx'
import { tell } from '../window/notices.ts'
import { forget, save, type, useDrafts } from './drafts.ts'

/** Saves what has been typed, if anything has. Resolves to whether it was refused. */
async function commit(name: SettingName): Promise<boolean> {
  const { typed } = useDrafts.getState()[name] ?? {}
  if (typed === undefined) return false
  const { control } = SETTINGS[name]
  const value = control === 'number' ? (wholeNumberIn(typed) ?? typed) : control === 'lines' ? linesOf(typed) : typed
  return (await save(name, value, typed)) !== undefined
}

/** A text, a number or a list, which is saved on leaving it in any way. */
export function TypedField({ name, label, value }: { name: SettingName; label: string; value: string }): ReactNode {
  const { t } = useTranslation()
  const { typed, refusal } = useDrafts((drafts) => drafts[name]) ?? {}
  const notSaved = t('settings.notSaved', { label })
  // A field that is taken off the page, as by the menu or by closing the window, gets no blur.
  useEffect(() => {
    const leave = (): void => void commit(name).then((isRefused) => isRefused && tell(notSaved))
    addEventListener('beforeunload', leave)
    return () => {
      removeEventListener('beforeunload', leave)
      leave()
    }
  }, [name, notSaved])

  const spec = SETTINGS[name]
  const common = {
    label,
    value: typed ?? value,
    'aria-invalid': refusal !== undefined,
    onBlur: () => void commit(name),
    onKeyDown({ key, nativeEvent }: KeyboardEvent) {
      if (nativeEvent.isComposing) return
      if (key === 'Escape') forget(name)
      if (key === 'Enter' && spec.control !== 'lines') void commit(name)
    },
  }
  if (spec.control === 'lines')
    return (
      <LinesField
        {...common}
        placeholder={t('settings.onePerLine')}
        onChange={({ target }) => type(name, target.value)}
      />
    )
  const isNumber = spec.control === 'number'
  return (
    <TextField
      {...common}
      placeholder=""
      inputMode={isNumber ? 'numeric' : 'text'}
      onChange={(text) => type(name, text)}
    >
      {isNumber && <span>{t('settings.range', { min: spec.min, max: spec.max })}</span>}
    </TextField>
  )
}
