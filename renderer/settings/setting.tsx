import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { Problem } from '#shared/errors.ts'
import { SETTINGS, type SettingName, type Settings } from '#shared/settings.ts'
import { Segments } from '../ui/choices.tsx'
import { Refusal } from '../ui/refusal.tsx'
import { AddressField } from './address-field.tsx'
import { save, useDrafts } from './drafts.ts'
import { FolderList } from './folder-list.tsx'
import { TypedField } from './typed-field.tsx'

interface Props {
  name: SettingName
  value: Settings[SettingName]
}

/** `fault` is why the value is not the one in the file. */
export function Setting({ name, value, fault }: Props & { fault: Problem | undefined }): ReactNode {
  const { t } = useTranslation()
  const problem = useDrafts((drafts) => drafts[name]?.refusal) ?? fault
  const label = t(`settings.${name}.label`)
  return (
    <section aria-label={label}>
      <h2>{label}</h2>
      <p className="dim">{t(`settings.${name}.hint`)}</p>
      <Control name={name} value={value} label={label} />
      {problem && <Refusal problem={problem} />}
    </section>
  )
}

function Control({ name, value, label }: Props & { label: string }): ReactNode {
  const { t } = useTranslation()
  const spec = SETTINGS[name]
  switch (spec.control) {
    case 'folders':
      return <FolderList folders={value as string[]} />
    case 'address':
      return <AddressField origin={value as string} />
    case 'choice':
      return (
        <Segments
          label={label}
          value={value as string}
          options={spec.choices.map((choice) => [choice, t(`settings.choices.${choice}`)])}
          onChange={(choice) => void save(name, choice)}
        />
      )
    case 'switch':
      return (
        <Segments
          label={label}
          value={value ? 'on' : 'off'}
          options={(['on', 'off'] as const).map((state) => [state, t(`settings.choices.${state}`)])}
          onChange={(state) => void save(name, state === 'on')}
        />
      )
    case 'text':
    case 'money':
    case 'lines':
    case 'number':
      return <TypedField name={name} label={label} value={[value].flat().join('\n')} />
  }
}
