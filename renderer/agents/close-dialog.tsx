import { useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { isActive, type AgentRow } from '#shared/agents.ts'
import { toProblem, type Problem } from '#shared/errors.ts'
import { api } from '../engine/api.ts'
import { problemText } from '../locales/words.ts'
import { Button } from '../ui/button.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { Refusal } from '../ui/refusal.tsx'
import { Checkbox } from './form.tsx'
import styles from './form.module.css'

export function CloseDialog({
  agent: { id, name, status, branch },
  onDone,
}: {
  agent: AgentRow
  onDone: () => void
}): ReactNode {
  const { t } = useTranslation()
  const [removeWorktree, setRemoving] = useState(status === 'closed')
  const [discardWork, setDiscarding] = useState(false)
  const [unmerged, setUnmerged] = useState<Problem>()
  const [refusal, setRefusal] = useState<Problem>()
  const force = isActive(status)

  function close(): void {
    api.closeTask(id, { force, removeWorktree, discardWork }).then(onDone, (error: unknown) => {
      const problem = toProblem(error)
      if (problem.reason === 'unmerged-work') setUnmerged(problem)
      else setRefusal(problem)
    })
  }

  const needsConsent = unmerged && removeWorktree
  return (
    <Dialog title={t('agents.close.title', { name })} onClose={onDone}>
      <div className={styles.stack}>
        {status !== 'closed' && (
          <p>{t(status === 'queued' ? 'agents.close.queued' : force ? 'agents.close.atWork' : 'agents.close.hint')}</p>
        )}
        {branch && status !== 'queued' && (
          <Checkbox value={removeWorktree} onChange={setRemoving}>
            {t('agents.close.removeWorktree', { branch })}
          </Checkbox>
        )}
        {needsConsent && (
          <>
            <p role="alert" data-tone="unsure">
              {problemText(unmerged).message}
            </p>
            <Checkbox value={discardWork} onChange={setDiscarding}>
              {t('agents.close.discard')}
            </Checkbox>
          </>
        )}
        {refusal && <Refusal problem={refusal} />}
        <footer>
          <Button onPress={onDone}>{t('cancel')}</Button>
          <Button primary isDisabled={needsConsent && !discardWork} onPress={close}>
            {t('agents.close.confirm')}
          </Button>
        </footer>
      </div>
    </Dialog>
  )
}
