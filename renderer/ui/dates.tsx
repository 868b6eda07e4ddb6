import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { Dates } from '#shared/library.ts'
import { Select } from './choices.tsx'
import { TextField } from './text-field.tsx'

const DAYS_BACK = { today: 0, week: 6, month: 29 } as const
const PERIODS = ['today', 'week', 'month', 'custom'] as const

export interface Period extends Dates {
  name?: (typeof PERIODS)[number]
}

/** Local midnight, some days from a date. */
function midnight(date: Date, days: number): number {
  return new Date(date.getFullYear(), date.getMonth(), date.getDate() + days).getTime()
}

function dayOf(time: number | undefined): string {
  return time === undefined ? '' : new Date(time).toLocaleDateString('sv')
}

function parseDay(text: string, days: number): number | undefined {
  return midnight(new Date(`${text}T00:00`), days) || undefined
}

export function periodOfDay(day: string): Period {
  return { name: 'custom', from: parseDay(day, 0), to: parseDay(day, 1) }
}

export function DateFilter({ value, onChange }: { value: Period; onChange: (period: Period) => void }): ReactNode {
  const { t } = useTranslation()
  const choose = (name: Period['name']): void => {
    if (name === 'custom') onChange({ ...value, name })
    else onChange(name ? { name, from: midnight(new Date(), -DAYS_BACK[name]) } : {})
  }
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
            onChange={(day) => onChange({ ...value, from: parseDay(day, 0) })}
          />
          <TextField
            type="date"
            label={t('dates.to')}
            defaultValue={dayOf(value.to && value.to - 1)}
            onChange={(day) => onChange({ ...value, to: parseDay(day, 1) })}
          />
        </>
      )}
    </>
  )
}
