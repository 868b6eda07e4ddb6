import { Plus, X } from 'lucide-react'
import { useId, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { letterOf, MAX_ATTEMPTS, type AgentChoice } from '#shared/attempts.ts'
import { useCall } from '../engine/queries.ts'
import { Button, IconButton } from '../ui/button.tsx'
import { Select } from '../ui/choices.tsx'
import { TextField } from '../ui/text-field.tsx'
import styles from './form.module.css'
import { asOptions, Field, Suggestions } from './form.tsx'
import { useFleet } from './store.ts'

interface Props<T> {
  value: T
  onChange: (value: T) => void
}

/** The kind and model of one agent, or of each attempt. */
export function AgentChoices({ value: choices, onChange }: Props<AgentChoice[]>): ReactNode {
  const { t } = useTranslation()
  const isSeveral = choices.length > 1
  return (
    <div className={styles.choices}>
      {choices.map((choice, index) => {
        const letter = letterOf({ index })
        return (
          <div key={letter} role="group" aria-label={t('attempts.new.attempt', { letter })} className={styles.choice}>
            {isSeveral && <b>{letter}</b>}
            <Choice value={choice} onChange={(next) => onChange(choices.with(index, next))} />
            {isSeveral && (
              <IconButton
                icon={X}
                label={t('attempts.new.remove', { letter })}
                onPress={() => onChange(choices.toSpliced(index, 1))}
              />
            )}
          </div>
        )
      })}
      <Button
        icon={Plus}
        isDisabled={choices.length >= MAX_ATTEMPTS}
        onPress={() => onChange([...choices, choices.at(-1)!])}
      >
        {t('attempts.new.add')}
      </Button>
    </div>
  )
}

function Choice({ value, onChange }: Props<AgentChoice>): ReactNode {
  const { t } = useTranslation()
  const listId = useId()
  const { defaultKind = '', defaultModel } = useCall('settings', []).data?.values ?? {}
  const aliases = useCall('modelAliases', []).data ?? []
  const kinds = useFleet()?.kinds ?? []
  const { kind = defaultKind, model = '', thinking } = value
  const models = kinds.find((other) => other.name === kind)?.models
  const own = t('agents.new.own')
  const ownModel = models?.needsProvider ? `${own} (provider/model)` : own
  return (
    <div className={styles.agent}>
      <Field label={t('agents.new.kind')}>
        <Select
          label={t('agents.new.kind')}
          any={defaultKind}
          value={kind === defaultKind ? undefined : kind}
          options={asOptions(kinds.map((other) => other.name).filter((other) => other !== defaultKind))}
          onChange={(next) => onChange({ kind: next })}
        />
      </Field>
      {models && (
        <Field label={t('agents.new.model')}>
          <TextField
            label={t('agents.new.model')}
            placeholder={models.hasAliases ? defaultModel || own : ownModel}
            list={listId}
            value={model}
            onChange={(text) => onChange({ kind, model: text, thinking })}
          />
          <Suggestions id={listId} values={models.hasAliases ? aliases : []} />
        </Field>
      )}
      {models && models.levels.length > 0 && (
        <Field label={t('agents.new.thinking')}>
          <Select
            label={t('agents.new.thinking')}
            any={own}
            value={thinking}
            options={asOptions(models.levels)}
            onChange={(next) => onChange({ kind, model, thinking: next })}
          />
        </Field>
      )}
    </div>
  )
}
