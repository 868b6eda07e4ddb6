import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useCall } from '../engine/queries.ts'
import { Segments } from '../ui/choices.tsx'
import { useFailures } from './store.ts'

/** What went wrong with an error, or without one. */
export type Subject = 'failures' | 'concerns'

export function SubjectSegments({
  count,
  ...props
}: {
  value: Subject
  onChange: (value: Subject) => void
  count: number | undefined
}): ReactNode {
  const { t } = useTranslation()
  const options = [
    ['failures', t('concerns.errors')],
    ['concerns', `${t('concerns.title')}${count ? ` ${count}` : ''}`],
  ] as const
  return <Segments label={t('failures.title')} options={options} {...props} />
}

export function SubjectChoice(): ReactNode {
  const { subject, imports } = useFailures()
  const count = useCall('allConcerns', [{ imports, all: false }]).data?.total
  return (
    <SubjectSegments value={subject} count={count} onChange={(value) => useFailures.setState({ subject: value })} />
  )
}
