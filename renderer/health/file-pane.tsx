import { Download } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { toProblem, type Problem } from '#shared/errors.ts'
import { FINDINGS } from '#shared/findings.ts'
import type { FileHealth } from '#shared/health.ts'
import type { Effect } from '#shared/verdict.ts'
import { can, importedAs } from '#shared/origin.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { lastPart } from '../locales/format.ts'
import { changeText, findingText, problemText } from '../locales/words.ts'
import { Button } from '../ui/button.tsx'
import frame from '../ui/inspector.module.css'
import { Part } from '../ui/part.tsx'
import { Progress } from '../ui/progress.tsx'
import { Refusal } from '../ui/refusal.tsx'
import { useKeptScroll } from '../ui/use-kept-scroll.ts'
import { openSession } from '../window/navigation.ts'
import styles from './file-pane.module.css'
import { idOf, useHealth } from './store.ts'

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

export function FilePane({ file }: { file: FileHealth }): ReactNode {
  const { t } = useTranslation()
  const { path, session, findings } = file
  const scroll = useKeptScroll(idOf(file))
  const isReadable = session && !findings.some(({ problem }) => problem)
  return (
    <aside className={frame.inspector} aria-label={t('health.pane')}>
      <header className={frame.header}>
        <h2 className="clip">{session?.title ?? (session ? t('untitled') : lastPart(path))}</h2>
        {isReadable && <Button onPress={() => openSession(session.key)}>{t('health.open')}</Button>}
      </header>
      <div ref={scroll} className={`scroll selectable ${frame.body} ${styles.pane}`} tabIndex={0}>
        <p className="mono dim">{(session && importedAs(session)) ?? path}</p>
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
        {isReadable &&
          can(session, 'repair') &&
          findings.some(({ kind, effect }) => kind !== 'long-line' && effect !== 'other-agent') && (
            <RepairPart sessionKey={session.key} />
          )}
      </div>
    </aside>
  )
}

function RepairPart({ sessionKey }: { sessionKey: string }): ReactNode {
  const { t } = useTranslation()
  const { data: plan, error } = useCall('repairPlan', [sessionKey])
  const { saved } = useHealth()
  const [refusal, setRefusal] = useState<Problem>()
  const [isSaving, setSaving] = useState(false)
  const save = (): void => {
    setRefusal(undefined)
    setSaving(true)
    api
      .saveRepair(sessionKey)
      .then(
        (done) => done && useHealth.setState({ saved: { ...done, key: sessionKey } }),
        (cause: unknown) => setRefusal(toProblem(cause)),
      )
      .finally(() => setSaving(false))
  }

  const changes = plan?.changes
  const isSaved = saved?.key === sessionKey && saved.modifiedMs === plan?.modifiedMs
  return (
    <Part label={t('health.repair')}>
      {error && <Refusal problem={toProblem(error)} />}
      {!error && !changes && <Progress label={t('health.planning')} />}
      {!error && changes?.length === 0 && <p className="dim">{t('health.noChanges')}</p>}
      {!error && changes && changes.length > 0 && (
        <>
          <p className="dim">{t('health.repairHint')}</p>
          <ul>
            {changes.map((change, index) => (
              <li key={index}>{changeText(change)}</li>
            ))}
          </ul>
          <div>
            <Button primary={!isSaved} icon={Download} isPending={isSaving} onPress={save}>
              {t('health.save')}
            </Button>
          </div>
        </>
      )}
      {refusal && <Refusal problem={refusal} />}
    </Part>
  )
}
