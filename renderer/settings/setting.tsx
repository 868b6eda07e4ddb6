import { useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { toProblem, type Problem } from '#shared/errors.ts'
import { SETTINGS, type SettingName, type Settings } from '#shared/settings.ts'
import { api } from '../engine/api.ts'
import { Segments } from '../ui/choices.tsx'
import { Refusal } from '../ui/refusal.tsx'
import { LinesField, linesOf, TextField } from '../ui/text-field.tsx'
import { AddressField } from './address-field.tsx'
import { FolderList } from './folder-list.tsx'

interface Props {
  name: SettingName
  value: Settings[SettingName]
}

/** Resolves to whether the value was taken. */
export type Save = (value: unknown) => Promise<boolean>

export function Setting({ name, value }: Props): ReactNode {
  const { t } = useTranslation()
  const [refusal, setRefusal] = useState<Problem>()
  const label = t(`settings.${name}.label`)
  const save: Save = async (next) => {
    const problem = await api.setSetting(name, next).then(() => undefined, toProblem)
    setRefusal(problem)
    return !problem
  }
  return (
    <section aria-label={label}>
      <h2>{label}</h2>
      <p className="dim">{t(`settings.${name}.hint`)}</p>
      <Control name={name} value={value} label={label} isRefused={refusal !== undefined} save={save} />
      {refusal && <Refusal problem={refusal} />}
    </section>
  )
}

function Control({
  name,
  value,
  label,
  isRefused,
  save,
}: Props & { label: string; isRefused: boolean; save: Save }): ReactNode {
  const { t } = useTranslation()
  const spec = SETTINGS[name]
  switch (spec.control) {
    case 'folders':
      return <FolderList folders={value as string[]} isRefused={isRefused} save={save} />
    case 'address':
      return <AddressField origin={value as string} isRefused={isRefused} save={save} />
    case 'choice':
      return (
        <Segments
          label={label}
          value={value as string}
          options={spec.choices.map((choice) => [choice, t(`settings.choices.${choice}`)])}
          onChange={(choice) => void save(choice)}
        />
      )
    case 'switch':
      return (
        <Segments
          label={label}
          value={value ? 'on' : 'off'}
          options={(['on', 'off'] as const).map((state) => [state, t(`settings.choices.${state}`)])}
          onChange={(state) => void save(state === 'on')}
        />
      )
    case 'text':
      return (
        <TextField
          label={label}
          placeholder=""
          aria-invalid={isRefused}
          defaultValue={value as string}
          onBlur={({ target }) => void save(target.value.trim())}
          onKeyDown={({ key, currentTarget }) => key === 'Enter' && currentTarget.blur()}
        />
      )
    case 'lines':
      return (
        <LinesField
          label={label}
          placeholder={t('settings.onePerLine')}
          aria-invalid={isRefused}
          defaultValue={(value as string[]).join('\n')}
          onBlur={({ target }) => void save(linesOf(target.value))}
        />
      )
    case 'number':
      return (
        <TextField
          label={label}
          inputMode="numeric"
          aria-invalid={isRefused}
          defaultValue={value as number}
          onBlur={({ target }) => void save(Number(target.value.normalize('NFKC').replaceAll(',', '')))}
          onKeyDown={({ key, currentTarget }) => key === 'Enter' && currentTarget.blur()}
        >
          <span>{t('settings.range', { min: spec.min, max: spec.max })}</span>
        </TextField>
      )
  }
}
