import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { ROLES, type SearchFilter } from '#shared/search.ts'
import { useCall } from '../engine/queries.ts'
import { Select, Toggle } from '../ui/choices.tsx'
import { DateFilter } from '../ui/dates.tsx'
import type { Period } from '../ui/periods.ts'
import styles from './palette.module.css'

export type Narrowing = Omit<SearchFilter, 'from' | 'to'> & { period: Period }

export function SearchFilters({ value, onChange }: { value: Narrowing; onChange: (to: Narrowing) => void }): ReactNode {
  const { t } = useTranslation()
  const projects = useCall('projects', []).data ?? []
  const tools = useCall('searchedTools', []).data ?? []
  return (
    <div className={styles.filters}>
      <Select
        label={t('failures.project')}
        any={t('failures.anyProject')}
        value={value.project}
        options={projects.map((path) => [path, path])}
        onChange={(project) => onChange({ ...value, project })}
      />
      <DateFilter value={value.period} onChange={(period) => onChange({ ...value, period })} />
      <Select
        label={t('failures.tool')}
        any={t('failures.anyTool')}
        value={value.tool}
        options={tools.map((name) => [name, name])}
        onChange={(tool) => onChange({ ...value, tool })}
      />
      <Select
        label={t('search.role')}
        any={t('search.anyRole')}
        value={value.role}
        options={ROLES.map((role) => [role, t(`search.roles.${role}`)])}
        onChange={(role) => onChange({ ...value, role })}
      />
      <Toggle value={value.failed ?? false} onChange={(failed) => onChange({ ...value, failed })}>
        {t('search.failed')}
      </Toggle>
    </div>
  )
}
