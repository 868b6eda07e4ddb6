import { SearchX } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { STATES } from '#shared/library.ts'
import { Button } from '../ui/button.tsx'
import { Select, Toggle } from '../ui/choices.tsx'
import { DateFilter } from '../ui/dates.tsx'
import { Empty } from '../ui/empty.tsx'
import { clearFilters, useSessions } from './store.ts'

const ENDINGS = ['completed', 'error', 'aborted', 'open', 'interrupted', 'max-tokens', 'blocked'] as const

/** The list and the table share one filter. */
export function SessionFilters(): ReactNode {
  const { t } = useTranslation()
  const { states, ending, period } = useSessions()
  return (
    <>
      <Select<string>
        label={t('list.outcome')}
        any={t('list.anyOutcome')}
        value={ending}
        options={ENDINGS.map((value) => [value, t(`endings.${value}`)])}
        onChange={(value) => useSessions.setState({ ending: value })}
      />
      <DateFilter value={period} onChange={(value) => useSessions.setState({ period: value })} />
      {STATES.map((state) => (
        <Toggle
          key={state}
          value={states.includes(state)}
          onChange={(isOn) =>
            useSessions.setState({ states: isOn ? [...states, state] : states.filter((other) => other !== state) })
          }
        >
          {t(`list.states.${state}`)}
        </Toggle>
      ))}
    </>
  )
}

export function NoSessionMatches(): ReactNode {
  const { t } = useTranslation()
  return (
    <Empty icon={SearchX} title={t('list.noMatch')}>
      <Button onPress={clearFilters}>{t('clearFilters')}</Button>
    </Empty>
  )
}
