import { useId, useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { SpawnRequest } from '#shared/agents.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { MessageBox } from '../messaging/message-box.tsx'
import { useDraft } from '../messaging/use-draft.ts'
import { Button } from '../ui/button.tsx'
import { Checkbox } from '../ui/checkbox.tsx'
import { Select } from '../ui/choices.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { LinesField, linesOf, TextField } from '../ui/text-field.tsx'
import { showAgent } from '../window/navigation.ts'
import { attempt } from '../window/notices.ts'
import { closeOverlay } from '../window/overlays.ts'
import styles from './form.module.css'
import { Field } from './form.tsx'
import { useFleet } from './store.ts'

const NEW_AGENT_DRAFT = 'new agent'

const asOptions = <T extends string>(values: readonly T[]): [T, string][] => values.map((value) => [value, value])

export function NewAgentDialog({ preset }: { preset?: Partial<SpawnRequest> }): ReactNode {
  const { t } = useTranslation()
  const listId = useId()
  const draft = useDraft(preset ? undefined : NEW_AGENT_DRAFT, preset?.prompt)
  // With the key, a second press of Start gives the first agent.
  const [request, setRequest] = useState<Partial<SpawnRequest>>(() => ({
    ...preset,
    clientTaskId: crypto.randomUUID(),
  }))
  const set = (change: Partial<SpawnRequest>): void => setRequest((now) => ({ ...now, ...change }))
  const { defaultKind = '', defaultModel, machines = [] } = useCall('settings', []).data?.values ?? {}
  const aliases = useCall('modelAliases', []).data ?? []
  const projects = useCall('projects', []).data ?? []
  const fleet = useFleet()
  const earlier = (fleet?.agents ?? []).filter(({ machine }) => machine === request.machine)
  const folders = [
    ...new Set([...earlier.flatMap(({ project }) => project ?? []), ...(request.machine ? [] : projects)]),
  ]
  const {
    kind = defaultKind,
    cwd = folders[0] ?? '',
    model = '',
    thinking,
    role,
    name = '',
    machine,
    isolated = false,
  } = request
  const kinds = fleet?.kinds ?? []
  const models = kinds.find((other) => other.name === kind)?.models
  const ownModel = models?.needsProvider ? `${t('agents.new.own')} (provider/model)` : t('agents.new.own')

  async function start(prompt: string): Promise<void> {
    const [id] = await api.spawnAgents({ ...request, cwd, prompt }, [{ kind: request.kind, model, thinking }], {})
    closeOverlay()
    showAgent(id!)
  }

  const isFull = fleet && fleet.slots.used + fleet.slots.queued >= fleet.slots.max
  return (
    <Dialog wide title={t('agents.new.title')} onClose={closeOverlay}>
      <div className={styles.stack}>
        <Field label={t('newSession.folder')}>
          <TextField
            label={t('newSession.folder')}
            placeholder=""
            list={`${listId}-folders`}
            value={cwd}
            onChange={(text) => set({ cwd: text })}
          />
          {machine === undefined && (
            <Button onPress={() => attempt(api.pickFolder().then((path) => set({ cwd: path ?? cwd })))}>
              {t('settings.browse')}
            </Button>
          )}
          <Suggestions id={`${listId}-folders`} values={folders} />
        </Field>
        <div className={styles.row}>
          <Field label={t('agents.new.kind')}>
            <Select
              label={t('agents.new.kind')}
              any={defaultKind}
              value={request.kind}
              options={asOptions(kinds.map((other) => other.name).filter((other) => other !== defaultKind))}
              onChange={(next) => set({ kind: next, model: undefined, thinking: undefined })}
            />
          </Field>
          {models && (
            <Field label={t('agents.new.model')}>
              <TextField
                label={t('agents.new.model')}
                placeholder={models.hasAliases ? defaultModel || t('agents.new.own') : ownModel}
                list={`${listId}-models`}
                value={model}
                onChange={(text) => set({ model: text })}
              />
              <Suggestions id={`${listId}-models`} values={models.hasAliases ? aliases : []} />
            </Field>
          )}
          {models && models.levels.length > 0 && (
            <Field label={t('agents.new.thinking')}>
              <Select
                label={t('agents.new.thinking')}
                any={t('agents.new.own')}
                value={thinking}
                options={asOptions(models.levels)}
                onChange={(next) => set({ thinking: next })}
              />
            </Field>
          )}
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
        <div className={styles.row}>
          <Checkbox value={isolated} onChange={(next) => set({ isolated: next })}>
            {t('agents.new.isolated')}
          </Checkbox>
          <Checkbox value={role === 'reviewer'} onChange={(next) => set({ role: next ? 'reviewer' : 'worker' })}>
            {t('agents.new.reviewer')}
          </Checkbox>
        </div>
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
        <MessageBox
          inDialog
          label={t('agents.new.prompt')}
          action={t('newSession.start')}
          hint={t(isFull ? 'agents.new.willQueue' : 'agents.new.hint')}
          draft={draft}
          send={start}
        />
      </div>
    </Dialog>
  )
}

function Suggestions({ id, values }: { id: string; values: string[] }): ReactNode {
  return (
    <datalist id={id}>
      {values.map((value) => (
        <option key={value} value={value} />
      ))}
    </datalist>
  )
}
