import { Download } from 'lucide-react'
import { useId, useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { toProblem, type Problem } from '#shared/errors.ts'
import { FINDINGS } from '#shared/findings.ts'
import { canSwap, idOf, suits, type JudgedFile } from '#shared/health.ts'
import { can, importedAs } from '#shared/origin.ts'
import type { Dsh, Effect, Plan, PlanName } from '#shared/verdict.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { findingText, problemText } from '../locales/words.ts'
import { Button } from '../ui/button.tsx'
import frame from '../ui/inspector.module.css'
import { Part } from '../ui/part.tsx'
import { Progress } from '../ui/progress.tsx'
import { Refusal } from '../ui/refusal.tsx'
import { useKeptScroll } from '../ui/use-kept-scroll.ts'
import { useKept } from '../window/kept.ts'
import { openSession } from '../window/navigation.ts'
import type { Question } from './confirm.tsx'
import styles from './health.module.css'
import { PlanChanges, PlanLosses } from './plan-notes.tsx'
import { useHealth } from './store.ts'
import { nameOf } from './words.ts'

const TONES: Record<Effect, string> = {
  stops: 'failed',
  refused: 'unsure',
  unknown: 'benign',
  upgrade: 'unsure',
  loads: 'benign',
  'other-agent': 'benign',
}

export function EffectWord({ effect }: { effect: Effect }): ReactNode {
  const { t } = useTranslation()
  return <span data-tone={TONES[effect]}>{t(`verdict.effects.${effect}`)}</span>
}

export function FilePane({ file, ask }: { file: JudgedFile; ask: (question: Question) => void }): ReactNode {
  const { t } = useTranslation()
  const { path, session, findings, dsh } = file
  const id = idOf(file)
  const scroll = useKeptScroll(id)
  const isReadable = session && !findings.some(({ problem }) => problem)
  const isRepairable =
    (!session || can(session, 'repair')) &&
    findings.some(({ kind, effect }) => kind !== 'long-line' && effect !== 'other-agent')
  const { data, error, isPlaceholderData } = useCall('repairs', isRepairable ? [id, file.modifiedMs] : undefined)
  const [wanted, choose] = useKept<PlanName | undefined>(`plan ${id}`, undefined)
  const plans = error ? undefined : data?.plans
  const plan = plans?.find(({ name }) => name === wanted) ?? plans?.find((other) => suits(other, dsh)) ?? plans?.[0]
  return (
    <aside className={frame.inspector} aria-label={t('health.pane')}>
      <header className={frame.header}>
        <h2 className="clip">{nameOf(session?.title, path)}</h2>
        {isReadable && <Button onPress={() => openSession(session.key)}>{t('health.open')}</Button>}
      </header>
      <div ref={scroll} className={`scroll selectable ${frame.body} ${styles.pane}`} tabIndex={0}>
        <Part label={t('summary.findings')}>
          {findings.map((finding, index) => (
            <div key={index} className={styles.finding}>
              <strong>{findingText(finding).title}</strong>
              <p>
                <EffectWord effect={finding.effect} /> <span className="mono dim">{FINDINGS[finding.kind].code}</span>
              </p>
              <p className="dim">
                {finding.problem && problemText(finding.problem).message} {findingText(finding).explanation}
              </p>
            </div>
          ))}
        </Part>
        {isRepairable && (
          <Part label={t('health.plans')}>
            {error && <Refusal problem={toProblem(error)} />}
            {!error && !plans && <Progress label={t('health.planning')} />}
            {plans?.length === 0 && <p className="dim">{t('health.noChanges')}</p>}
            {plans && plan && <PlanList plans={plans} chosen={plan} dsh={dsh} onChoose={choose} />}
          </Part>
        )}
        <Part label={t('health.columns.where')}>
          <p className="mono dim">{(session && importedAs(session)) ?? path}</p>
        </Part>
      </div>
      {data && plan && (
        <Actions file={file} plan={plan} modifiedMs={data.modifiedMs} isDisabled={isPlaceholderData} ask={ask} />
      )}
    </aside>
  )
}

function PlanList(props: {
  plans: Plan[]
  chosen: Plan
  dsh: Dsh | undefined
  onChoose: (name: PlanName) => void
}): ReactNode {
  const { plans, chosen, dsh, onChoose } = props
  const { t } = useTranslation()
  const group = useId()
  return (
    <div role="radiogroup" aria-label={t('health.plans')} className={styles.plans}>
      {plans.map((plan) => (
        <div key={plan.name}>
          <label>
            <input type="radio" name={group} checked={plan === chosen} onChange={() => onChoose(plan.name)} />
            <strong>{t(`verdict.plans.${plan.name}`)}</strong>
          </label>
          <PlanLosses plan={plan} dsh={dsh} />
          <PlanChanges plan={plan} />
        </div>
      ))}
    </div>
  )
}

function Actions(props: {
  file: JudgedFile
  plan: Plan
  modifiedMs: number | undefined
  isDisabled: boolean
  ask: (question: Question) => void
}): ReactNode {
  const { file, plan, modifiedMs, isDisabled, ask } = props
  const { t } = useTranslation()
  const [refusal, setRefusal] = useState<Problem>()
  const [isSaving, setSaving] = useState(false)
  const id = idOf(file)
  const save = (): void => {
    setRefusal(undefined)
    setSaving(true)
    api
      .saveRepair(id, plan.name, modifiedMs)
      .then(
        (done) => done && useHealth.setState({ saved: { ...done, id } }),
        (cause: unknown) => setRefusal(toProblem(cause)),
      )
      .finally(() => setSaving(false))
  }
  const isAside = plan.name === 'set-aside'
  const isInPlace = canSwap(file)
  return (
    <footer className={styles.actions}>
      {refusal && <Refusal problem={refusal} />}
      {isInPlace && (
        <Button primary isDisabled={isDisabled} onPress={() => ask({ kind: 'repair', file, plan, modifiedMs })}>
          {t(isAside ? 'health.setAside' : 'health.inPlace')}
        </Button>
      )}
      {!isAside && (
        <Button primary={!isInPlace} icon={Download} isDisabled={isDisabled} isPending={isSaving} onPress={save}>
          {t('health.save')}
        </Button>
      )}
    </footer>
  )
}
