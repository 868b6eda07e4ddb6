import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { LandingPlan } from '#shared/landing.ts'
import list from '../agents/loss-list.module.css'
import { SomeFiles } from '../agents/some-files.tsx'

/** What a landing will do, with what speaks against it first. */
export function PlanFacts({ name, plan, squash }: { name: string; plan: LandingPlan; squash: boolean }): ReactNode {
  const { t } = useTranslation()
  const { branch, checkout, files, commits, uncommitted, leftOut, behind, mustSquash, changedHooks, dirty, check } =
    plan
  const doubt =
    check && (check.stale ? 'stale' : check.status === 'failed' ? 'failed' : check.status !== 'passed' && 'none')
  const sentences = [
    squash ? t('landing.plan.squash', { branch }) : uncommitted > 0 && t('landing.plan.commit', { count: uncommitted }),
    !squash &&
      (behind > 0 ? t('landing.plan.merge', { branch, count: behind }) : t('landing.plan.forward', { branch })),
    mustSquash && t('landing.plan.mustSquash'),
    checkout === undefined ? t('landing.plan.noCheckout') : dirty > 0 && t('landing.plan.dirty', { count: dirty }),
    t('landing.plan.never'),
  ]
  const section = (title: string, rows: [string, string?][], tone?: string): ReactNode =>
    rows.length > 0 && (
      <section aria-label={title}>
        <h3 data-tone={tone}>{title}</h3>
        <ul>
          <SomeFiles files={rows}>
            {([text, note], at) => (
              <li key={at}>
                <span className="mono">{text}</span>
                <span className="dim">{note}</span>
              </li>
            )}
          </SomeFiles>
        </ul>
      </section>
    )
  return (
    <>
      <p className="selectable">
        <b>{name}</b>
        <br />
        {sentences.filter(Boolean).join(' ')}
      </p>
      {doubt && (
        <p data-tone={doubt === 'failed' ? 'failed' : 'unsure'}>
          {t(`landing.checks.${doubt}`, { command: check.command })}
        </p>
      )}
      <div className={`selectable ${list.loss}`} tabIndex={0}>
        {section(
          t('landing.lists.hooks'),
          changedHooks.map((path) => [path]),
          'unsure',
        )}
        {section(
          t('landing.lists.files', { count: files.length }),
          files.map(({ path, change }) => [path, t(`landing.changes.${change}`)]),
        )}
        {section(
          t('landing.lists.commits'),
          commits.map(({ id, subject }) => [subject, id]),
        )}
        {section(
          t('landing.lists.leftOut'),
          leftOut.map((path) => [path]),
        )}
      </div>
    </>
  )
}
