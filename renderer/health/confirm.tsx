import { useEffect, useRef, useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { toProblem, type Problem } from '#shared/errors.ts'
import { idOf, needsUpgrade, type JudgedFile, type ListedOriginal } from '#shared/health.ts'
import { opensIn, type Plan } from '#shared/verdict.ts'
import { api } from '../engine/api.ts'
import { refresh } from '../engine/queries.ts'
import { dateAndTime } from '../locales/format.ts'
import { Button } from '../ui/button.tsx'
import { Checkbox } from '../ui/checkbox.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { Refusal } from '../ui/refusal.tsx'
import { tell, warn } from '../window/notices.ts'
import styles from './health.module.css'
import { PlanLosses } from './plan-notes.tsx'
import { useHealth } from './store.ts'
import { nameOf } from './words.ts'

/** What the user is asked to confirm. It holds what they saw, whatever becomes of the list behind it. */
export type Question =
  | { kind: 'repair'; file: JudgedFile; plan: Plan; modifiedMs: number | undefined }
  | { kind: 'undo'; original: ListedOriginal }
  | { kind: 'all'; files: JudgedFile[] }
  | { kind: 'undo-all'; originals: ListedOriginal[] }

interface Props {
  kind: 'repair' | 'aside' | 'undo' | 'all' | 'undoAll'
  mustBeStopped: boolean
  isDisabled?: boolean
  act: (isDshStopped: boolean) => Promise<void>
  onClose: () => void
  children: ReactNode
}

function Confirm({ kind, mustBeStopped, isDisabled, act, onClose, children }: Props): ReactNode {
  const { t } = useTranslation()
  const [isStopped, setStopped] = useState(false)
  const [isPending, setPending] = useState(false)
  const [refusal, setRefusal] = useState<Problem>()
  const [wasAsked, setAsked] = useState(false)
  const isOpen = useRef(true)
  useEffect(() => {
    isOpen.current = true
    return () => void (isOpen.current = false)
  }, [])
  const asksStopped = mustBeStopped || wasAsked

  const confirm = (): void => {
    setPending(true)
    setRefusal(undefined)
    act(isStopped).then(
      () => isOpen.current && onClose(),
      (error: unknown) => {
        const problem = toProblem(error)
        if (!isOpen.current) return warn(problem)
        setPending(false)
        refresh('health', 'repairs')
        if (problem.reason === 'not-known-stopped') setAsked(true)
        else setRefusal(problem)
      },
    )
  }
  return (
    <Dialog wide title={t(`health.confirm.${kind}.title`)} onClose={onClose}>
      <div className={styles.dialog}>
        <div tabIndex={0}>{children}</div>
        {asksStopped && (
          <section>
            <Checkbox value={isStopped} onChange={setStopped}>
              {t('health.confirm.stopped')}
            </Checkbox>
            <p className="dim">{t('health.confirm.stoppedHint')}</p>
          </section>
        )}
        {refusal && <Refusal problem={refusal} />}
        <footer>
          <Button onPress={onClose}>{t('cancel')}</Button>
          <Button
            primary
            isDisabled={isDisabled || (asksStopped && !isStopped)}
            isPending={isPending}
            onPress={confirm}
          >
            {t(`health.confirm.${kind}.button`)}
          </Button>
        </footer>
      </div>
    </Dialog>
  )
}

function ConfirmAll({ files, onClose }: { files: JudgedFile[]; onClose: () => void }): ReactNode {
  const { t } = useTranslation()
  const [forUpgrade, setForUpgrade] = useState(false)
  const upgrades = files.filter((file) => file.dsh === undefined && needsUpgrade(file))
  // A log that every DSH refuses is repaired either way.
  const onlyForUpgrade = upgrades.filter(({ findings }) => opensIn(findings, 'old'))
  const count = files.length - (forUpgrade ? 0 : onlyForUpgrade.length)
  return (
    <Confirm
      kind="all"
      mustBeStopped={files.some(({ mustBeStopped }) => mustBeStopped)}
      isDisabled={count === 0}
      act={(isDshStopped) =>
        api.repairAll({ isDshStopped, forUpgrade }).then(() => useHealth.setState({ lastRepair: undefined }))
      }
      onClose={onClose}
    >
      {count > 0 && <p>{t('health.confirm.each', { count })}</p>}
      <p className="dim">{t('health.confirm.keeps')}</p>
      {upgrades.length > 0 && (
        <section>
          <Checkbox value={forUpgrade} onChange={setForUpgrade}>
            {t('health.confirm.upgrade', { count: upgrades.length })}
          </Checkbox>
          <p className="dim">{t('health.confirm.upgradeHint')}</p>
        </section>
      )}
    </Confirm>
  )
}

function ConfirmUndoAll({ originals, onClose }: { originals: ListedOriginal[]; onClose: () => void }): ReactNode {
  const { t } = useTranslation()
  const { batch, repairedAt } = originals[0]!
  const act = async (isDshStopped: boolean): Promise<void> => {
    const { restored, left } = await api.undoRepairAll(batch!, { isDshStopped })
    tell(t('health.run.undone', { restored: restored.length, total: restored.length + left.length }))
    if (left[0]) warn(left[0].problem)
  }
  return (
    <Confirm
      kind="undoAll"
      mustBeStopped={originals.some(({ mustBeStopped }) => mustBeStopped)}
      act={act}
      onClose={onClose}
    >
      <p>{t('health.confirm.undoesAll', { count: originals.length, when: dateAndTime(repairedAt) })}</p>
    </Confirm>
  )
}

export function ConfirmDialog({ question, onClose }: { question: Question; onClose: () => void }): ReactNode {
  const { t } = useTranslation()
  if (question.kind === 'all') return <ConfirmAll files={question.files} onClose={onClose} />
  if (question.kind === 'undo-all') return <ConfirmUndoAll originals={question.originals} onClose={onClose} />
  if (question.kind === 'undo') {
    const { id, title, path, mustBeStopped } = question.original
    const act = (isDshStopped: boolean): Promise<void> =>
      api.undoRepair(id, { isDshStopped }).then(() => tell(t('health.originals.undone')))
    return (
      <Confirm kind="undo" mustBeStopped={mustBeStopped} act={act} onClose={onClose}>
        <strong>{nameOf(title, path)}</strong>
        <p>{t('health.confirm.undoes')}</p>
      </Confirm>
    )
  }
  const { file, plan, modifiedMs } = question
  const act = async (isDshStopped: boolean): Promise<void> => {
    const { id } = await api.repairInPlace(idOf(file), plan.name, modifiedMs, { isDshStopped })
    useHealth.setState({ lastRepair: id, saved: undefined })
  }
  return (
    <Confirm
      kind={plan.name === 'set-aside' ? 'aside' : 'repair'}
      mustBeStopped={file.mustBeStopped}
      act={act}
      onClose={onClose}
    >
      <p>
        <strong>{nameOf(file.session?.title, file.path)}</strong> · {t(`verdict.plans.${plan.name}`)}
      </p>
      <PlanLosses plan={plan} dsh={file.dsh} />
      <p className="dim">{t('health.confirm.keeps')}</p>
    </Confirm>
  )
}
