import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { isLossless, refusersOf } from '#shared/health.ts'
import type { Dsh, Plan } from '#shared/verdict.ts'
import { changeText, lossText } from '../locales/words.ts'

function Note({ words, text, tone }: { words: string; text: string | undefined; tone?: string }): ReactNode {
  return (
    <li>
      <span data-tone={tone}>{words}</span>
      {text !== undefined && !words.includes(text) && (
        <pre className="mono" tabIndex={0}>
          {text}
        </pre>
      )}
    </li>
  )
}

/** What a plan loses, and who would refuse its result. */
export function PlanLosses({ plan, dsh }: { plan: Plan; dsh: Dsh | undefined }): ReactNode {
  const { t } = useTranslation()
  return (
    <ul>
      {isLossless(plan) && <li>{t('health.lossless')}</li>}
      {plan.loses.map((loss, index) => (
        <Note key={index} words={t('health.loses', { what: lossText(loss) })} text={loss.text} tone="unsure" />
      ))}
      {refusersOf(plan, dsh).map((other) => (
        <Note
          key={other}
          words={t('health.refusedBy', { dsh: t(`verdict.dsh.${other}`) })}
          text={undefined}
          tone="failed"
        />
      ))}
    </ul>
  )
}

export function PlanChanges({ plan }: { plan: Plan }): ReactNode {
  const { t } = useTranslation()
  if (plan.changes.length === 0) return null
  return (
    <ul className="dim" aria-label={t('health.changes')}>
      {plan.changes.map((change, index) => (
        <Note key={index} words={changeText(change)} text={change.text} />
      ))}
    </ul>
  )
}
