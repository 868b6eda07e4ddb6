import { useId, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { SpawnRequest } from '#shared/agents.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { joined } from '../locales/format.ts'
import { MessageBox } from '../messaging/message-box.tsx'
import { useDraft } from '../messaging/use-draft.ts'
import { Button } from '../ui/button.tsx'
import { Checkbox } from '../ui/checkbox.tsx'
import { Select } from '../ui/choices.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { LinesField, linesOf, TextField } from '../ui/text-field.tsx'
import { showAgent } from '../window/navigation.ts'
import { attempt } from '../window/notices.ts'
import { closeOverlay, watchOverlay } from '../window/overlays.ts'
import { AgentChoices } from './agent-choices.tsx'
import { CommandFields } from './command-fields.tsx'
import styles from './form.module.css'
import { asOptions, Field, Suggestions } from './form.tsx'
import { useForm, useProject } from './new-agent-form.ts'
import { useFleet } from './store.ts'

const NEW_AGENT_DRAFT = 'new agent'

export function NewAgentDialog({ preset }: { preset?: Partial<SpawnRequest> }): ReactNode {
  const { t } = useTranslation()
  const listId = useId()
  const draft = useDraft(preset ? undefined : NEW_AGENT_DRAFT, preset?.prompt)
  const [{ choices, commands: changed = {}, ...request }, set] = useForm(preset)
  const { role, name = '', machine } = request
  // One that has since been taken out of the settings stays in view, and is refused by name.
  const machines = [...new Set([useCall('settings', []).data?.values.machines ?? [], machine ?? []].flat())]
  const projects = useCall('projects', []).data ?? []
  const fleet = useFleet()
  const earlier = (fleet?.agents ?? []).filter((agent) => agent.machine === machine)
  const folders = [...new Set([...earlier.flatMap(({ project }) => project ?? []), ...(machine ? [] : projects)])]
  const { cwd = folders[0] ?? '' } = request
  const project = useProject(cwd, machine)
  const commands = { ...project?.commands, ...changed }
  const count = choices.length
  const isolated = count > 1 || request.isolated === true
  const from = isolated ? request.from : undefined
  const branches = [...new Set([project?.branches ?? [], from ?? []].flat())]
  const inForce = joined(isolated && commands.setUp, role !== 'reviewer' && commands.check)

  async function start(prompt: string): Promise<void> {
    const isThere = watchOverlay()
    const [id] = await api.spawnAgents({ ...request, cwd, isolated, from, prompt }, choices, changed)
    if (!isThere()) return
    closeOverlay()
    showAgent(id!)
  }

  const free = fleet ? fleet.slots.max - fleet.slots.used - fleet.slots.queued : count
  const queueHint = count > 1 ? t('attempts.new.someQueue') : t('agents.new.willQueue')
  return (
    <Dialog wide title={t('agents.new.title')} onClose={closeOverlay}>
      <div className={styles.pinned}>
        <div className="scroll">
          <div className={styles.where}>
            <Field label={t('newSession.folder')}>
              <TextField
                label={t('newSession.folder')}
                placeholder=""
                list={listId}
                value={cwd}
                onChange={(text) => set({ cwd: text })}
              />
              {machine === undefined && (
                <Button onPress={() => attempt(api.pickFolder().then((path) => set({ cwd: path ?? cwd })))}>
                  {t('settings.browse')}
                </Button>
              )}
              <Suggestions id={listId} values={folders} />
            </Field>
            {machines.length > 0 && (
              <Field label={t('agents.new.machine')}>
                <Select
                  label={t('agents.new.machine')}
                  any={t('agents.new.here')}
                  value={machine}
                  options={asOptions(machines)}
                  onChange={(next) => set({ machine: next })}
                />
              </Field>
            )}
          </div>
          <AgentChoices value={choices} onChange={(next) => set({ choices: next })} />
          <div className={styles.row}>
            {count > 1 ? (
              <p className={`dim ${styles.note}`}>{t('attempts.new.each')}</p>
            ) : (
              <Checkbox value={isolated} onChange={(next) => set({ isolated: next })}>
                {t('agents.new.isolated')}
              </Checkbox>
            )}
            <Checkbox value={role === 'reviewer'} onChange={(next) => set({ role: next ? 'reviewer' : 'worker' })}>
              {t('agents.new.reviewer')}
            </Checkbox>
          </div>
          {isolated && (
            <div className={styles.base}>
              <Field label={t('attempts.new.from')}>
                <Select
                  label={t('attempts.new.from')}
                  any={project?.branch ?? t('attempts.new.head')}
                  value={from === project?.branch ? undefined : from}
                  options={asOptions(branches.filter((branch) => branch !== project?.branch))}
                  onChange={(next) => set({ cwd, from: next })}
                />
              </Field>
              <p className={`dim ${styles.note}`}>{t('attempts.new.committed')}</p>
            </div>
          )}
          {project && (
            <details>
              <summary>
                {t('attempts.commands.title')} {inForce && <span className="mono">· {inForce}</span>}
              </summary>
              <CommandFields
                project={project}
                value={commands}
                onChange={(change) => set({ cwd, commands: { ...changed, ...change } })}
              />
            </details>
          )}
          <details>
            <summary>{t('agents.new.more')}</summary>
            <div className={styles.row}>
              <Field label={t('agents.columns.name')}>
                <TextField
                  label={t('agents.columns.name')}
                  placeholder=""
                  value={name}
                  onChange={(text) => set({ name: text })}
                />
              </Field>
              <Field label={t('agents.new.arguments')}>
                <LinesField
                  label={t('agents.new.arguments')}
                  onChange={({ target }) => set({ agentArgs: linesOf(target.value) })}
                />
              </Field>
            </div>
          </details>
        </div>
        <MessageBox
          inDialog
          label={t('agents.new.prompt')}
          action={count > 1 ? t('attempts.new.start', { attempts: count }) : t('newSession.start')}
          hint={free < count ? queueHint : t('agents.new.hint')}
          draft={draft}
          send={start}
        />
      </div>
    </Dialog>
  )
}
