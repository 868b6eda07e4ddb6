import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { localDay } from '#shared/usage.ts'
import { Select } from './choices.tsx'
import { midnightOf, PERIODS, type Period } from './periods.ts'
import { TextField } from './text-field.tsx'
import { useDates } from './use-today.ts'

function dayOf(time: number | undefined): string {
  return time === undefined ? '' : localDay(time)
}

export function DateFilter({ value, onChange }: { value: Period; onChange: (period: Period) => void }): ReactNode {
  const { t } = useTranslation()
  const dates = useDates(value)
  const choose = (name: Period['name']): void => onChange(name === 'custom' ? { name, ...dates } : { name })
  return (
    <>
      <Select
        label={t('dates.label')}
        any={t('dates.any')}
        value={value.name}
        options={PERIODS.map((name) => [name, t(`dates.${name}`)])}
        onChange={choose}
      />
      {value.name === 'custom' && (
        <>
          <TextField
            type="date"
            label={t('dates.from')}
            defaultValue={dayOf(value.from)}
            onChange={(day) => onChange({ ...value, from: midnightOf(day) })}
          />
          <TextField
            type="date"
            label={t('dates.to')}
            defaultValue={dayOf(value.to && value.to - 1)}
            onChange={(day) => onChange({ ...value, to: midnightOf(day, 1) })}
          />
        </>
      )}
    </>
  )
}
