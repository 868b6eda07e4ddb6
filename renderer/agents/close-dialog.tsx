import { useEffect, useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { isActive, type AgentRow } from '#shared/agents.ts'
import { toProblem, type Problem } from '#shared/errors.ts'
import { discardsWork, type WorktreeLoss } from '#shared/worktrees.ts'
import { api } from '../engine/api.ts'
import { Button } from '../ui/button.tsx'
import { Checkbox } from '../ui/checkbox.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { Refusal } from '../ui/refusal.tsx'
import styles from './form.module.css'
import { LossList } from './loss-list.tsx'

/** What a look at the worktree found. */
type Look = { loss: WorktreeLoss | undefined } | { problem: Problem }

export function CloseDialog({
  agent: { id, name, status, branch, worktree, queued },
  onDone,
}: {
  agent: AgentRow
  onDone: () => void
}): ReactNode {
  const { t } = useTranslation()
  const [removeWorktree, setRemoving] = useState(status === 'closed')
  const [look, setLook] = useState<Look>()
  /** How often the worktree had changed by the time that the user answered. */
  const [changes, setChanges] = useState(0)
  const [agreedStamp, setAgreedStamp] = useState<string>()
  const [isBusy, setBusy] = useState(false)
  const [refusal, setRefusal] = useState<Problem>()
  const force = isActive(status)

  useEffect(() => {
    if (!removeWorktree) return undefined
    let isWanted = true
    void api
      .worktreeLoss(id)
      .then(
        (loss): Look => ({ loss }),
        (error: unknown): Look => ({ problem: toProblem(error) }),
      )
      .then((found) => isWanted && setLook(found))
    return () => {
      isWanted = false
      setLook(undefined)
    }
  }, [id, removeWorktree, changes])

  const loss = look && 'loss' in look ? look.loss : undefined
  const needsTick = loss !== undefined && discardsWork(loss)
  const mayClose = !removeWorktree || (look && 'loss' in look && (!needsTick || agreedStamp === loss.stamp))

  function close(): void {
    setBusy(true)
    setRefusal(undefined)
    api.closeTask(id, { force, removeWorktree, discardWork: loss?.stamp }).then(onDone, (error: unknown) => {
      const problem = toProblem(error)
      setBusy(false)
      if (problem.reason === 'unmerged-work' || problem.reason === 'work-changed') setChanges(changes + 1)
      else setRefusal(problem)
    })
  }

  const isClosed = status === 'closed'
  const hint = queued?.for === 'start' ? 'queued' : force ? 'atWork' : 'hint'
  return (
    <Dialog title={t(isClosed ? 'agents.close.tidyTitle' : 'agents.close.title', { name })} onClose={onDone}>
      <div className={styles.stack}>
        {!isClosed && <p>{t(`agents.close.${hint}`)}</p>}
        {worktree === 'present' && (
          <Checkbox value={removeWorktree} onChange={setRemoving}>
            {t('agents.close.removeWorktree', { branch })}
          </Checkbox>
        )}
        {removeWorktree && !look && <p className="dim">{t('agents.loss.looking')}</p>}
        {look && 'problem' in look && <Refusal problem={look.problem} />}
        {loss && changes > 0 && (
          <p role="alert" data-tone="unsure">
            {t('agents.loss.changed')}
          </p>
        )}
        {loss && <LossList loss={loss} />}
        {needsTick && (
          <Checkbox
            value={agreedStamp === loss.stamp}
            onChange={(isOn) => setAgreedStamp(isOn ? loss.stamp : undefined)}
          >
            {t('agents.close.discard')}
          </Checkbox>
        )}
        {refusal && <Refusal problem={refusal} />}
        <footer>
          <Button onPress={onDone}>{t('cancel')}</Button>
          <Button primary isDisabled={isBusy || !mayClose || (isClosed && !removeWorktree)} onPress={close}>
            {t(isClosed ? 'agents.close.tidyConfirm' : 'agents.close.confirm')}
          </Button>
        </footer>
      </div>
    </Dialog>
  )
}
