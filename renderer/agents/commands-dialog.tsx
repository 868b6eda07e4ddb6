import { useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { AgentRow } from '#shared/agents.ts'
import type { ProjectCommands } from '#shared/attempts.ts'
import { problem, toProblem, type Problem } from '#shared/errors.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { lastPart } from '../locales/format.ts'
import { Button } from '../ui/button.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { Refusal } from '../ui/refusal.tsx'
import { CommandFields } from './command-fields.tsx'
import styles from './form.module.css'

/** Changes the commands of a task that has been asked for already. */
export function CommandsDialog({ agent, onDone }: { agent: AgentRow; onDone: () => void }): ReactNode {
  const { t } = useTranslation()
  const { id, project: folder = '', machine, setUp, check } = agent
  const { data: project, error } = useCall('project', [folder, machine ?? null])
  const [changed, setChanged] = useState<ProjectCommands>({})
  const [refusal, setRefusal] = useState<Problem>()
  const own = project?.commands ?? {}
  const commands = {
    setUp: setUp?.command ?? own.setUp ?? '',
    check: check?.command ?? own.check ?? '',
    copy: own.copy ?? [],
    ...changed,
  }
  const save = (): void => void api.changeCommands(id, commands).then(onDone, (cause) => setRefusal(toProblem(cause)))
  const trouble = error ? toProblem(error) : project === null ? problem('check-needs-git', { name: folder }) : refusal
  return (
    <Dialog wide title={t('attempts.commands.of', { folder: lastPart(folder) })} onClose={onDone}>
      <div className={styles.stack}>
        {project && (
          <CommandFields
            project={project}
            value={commands}
            onChange={(change) => setChanged({ ...changed, ...change })}
          />
        )}
        <p className={`dim ${styles.note}`}>{t('attempts.commands.applies')}</p>
        {trouble && <Refusal problem={trouble} />}
        <footer>
          <Button onPress={onDone}>{t('cancel')}</Button>
          <Button primary isDisabled={!project} onPress={save}>
            {t('attempts.commands.save')}
          </Button>
        </footer>
      </div>
    </Dialog>
  )
}
