import type { TFunction } from 'i18next'
import { Check, ChevronDown } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button, Menu, MenuItem, MenuTrigger, Popover, Text } from 'react-aria-components'
import { useTranslation } from 'react-i18next'
import type { Choices, Controls, Model, ModelChoice, Setup } from '#shared/composing.ts'
import * as en from '#shared/locales/en/composing.ts'
import { useCall } from '../engine/queries.ts'
import controls from '../ui/controls.module.css'
import styles from './prompt-box.module.css'
import { useHasControls } from './use-link.ts'

/** From here on, DSH is about to compact. */
const NEARLY_FULL = 0.8

interface Option {
  id: string
  name: string
  description?: string
}

/** A preset that the user has defined goes by its own name. */
export function permissionOption(t: TFunction, id: string): Option {
  if (!Object.hasOwn(en.permissions, id)) return { id, name: id }
  const known = id as keyof typeof en.permissions
  return { id, name: t(`permissions.${known}.name`), description: t(`permissions.${known}.description`) }
}

function idOf({ provider, model }: ModelChoice): string {
  return `${provider} ${model}`
}

function Fitted({ full, brief }: { full: string; brief: string }): ReactNode {
  return (
    <span className={styles.fitted} data-brief={brief}>
      <span>{full}</span>
    </span>
  )
}

/** A menu and not a select, whose arrow keys would change DSH's default with no list in sight. */
function Picker(props: {
  label: string
  chosen: Option
  /** What stands for its name where room is short. */
  brief?: string
  options: Option[]
  note?: string
  isDisabled?: boolean
  tone?: string
  onChoose: (id: string) => void
}): ReactNode {
  const { label, chosen, brief = chosen.name, options, note, isDisabled, tone, onChoose } = props
  return (
    <MenuTrigger>
      <Button className={styles.tool} aria-label={`${label}: ${chosen.name}`} isDisabled={isDisabled}>
        <span className="clip" data-tone={tone} title={chosen.name}>
          <Fitted full={chosen.name} brief={brief} />
        </span>
        <ChevronDown />
      </Button>
      <Popover className={`${controls.popover} ${styles.picker}`} placement="top start">
        <Menu
          selectionMode="single"
          selectedKeys={[chosen.id]}
          onAction={(id) => id !== chosen.id && onChoose(String(id))}
        >
          {options.map(({ id, name, description }) => (
            <MenuItem key={id} id={id} className={controls.item} textValue={name}>
              <div>
                <Text slot="label">{name}</Text>
                {description && (
                  <Text slot="description" elementType="p" className="dim">
                    {description}
                  </Text>
                )}
              </div>
              <Check />
            </MenuItem>
          ))}
        </Menu>
        {note && <p className="dim">{note}</p>}
      </Popover>
    </MenuTrigger>
  )
}

export function SetupControls({
  choices: { models, permissions },
  setup: { model, permission },
  isSideThread,
  onChoose,
}: {
  choices: Choices
  setup: Setup
  isSideThread?: boolean
  onChoose: (change: Setup) => void
}): ReactNode {
  const { t } = useTranslation()
  const listed = model && models.find((other) => idOf(other) === idOf(model))
  const effort = listed?.efforts.find(({ id }) => id === (model?.effort ?? listed.defaultEffort))
  const hasSeveralProviders = new Set(models.map(({ provider }) => provider)).size > 1

  function chooseModel({ provider, model: name, efforts, defaultEffort }: Model, wanted: string | undefined): void {
    onChoose({
      model: { provider, model: name, effort: efforts.some(({ id }) => id === wanted) ? wanted : defaultEffort },
    })
  }
  return (
    <>
      {models.length > 0 && (
        <Picker
          label={t('setup.model')}
          chosen={model ? { id: idOf(model), name: listed?.name ?? model.model } : { id: '', name: t('setup.model') }}
          brief={listed?.name.replace(/^deepseek[- ]/i, '')}
          options={models.map((other) => ({
            id: idOf(other),
            name: other.name,
            description: hasSeveralProviders ? other.providerName : undefined,
          }))}
          note={t('setup.becomesDefault')}
          onChoose={(id) =>
            chooseModel(
              models.find((other) => idOf(other) === id)!,
              model?.effort,
            )
          }
        />
      )}
      {listed && effort && (
        <Picker
          label={t('setup.effort')}
          chosen={{ id: effort.id, name: t('setup.effortOf', { name: effort.name }) }}
          brief={effort.name}
          options={listed.efforts}
          note={t('setup.becomesDefault')}
          onChoose={(id) => chooseModel(listed, id)}
        />
      )}
      {permission !== undefined && (
        <Picker
          label={t('setup.permissions')}
          chosen={permissionOption(t, permission)}
          options={permissions.map((id) => permissionOption(t, id))}
          isDisabled={isSideThread}
          tone={permission === 'danger-full-access' ? 'unsure' : undefined}
          onChoose={(id) => onChoose({ permission: id })}
        />
      )}
    </>
  )
}

/** For a session that is still to be made, whose model is chosen in DSH only then. */
export function DefaultNote({ model }: Setup): ReactNode {
  const { t } = useTranslation()
  const choices = useCall('choices', useHasControls() ? [] : undefined).data
  const named = (choice: ModelChoice): string =>
    `${idOf(choice)} ${choice.effort ?? choices?.models.find((other) => idOf(other) === idOf(choice))?.defaultEffort}`
  return model && choices?.usual.model && named(model) !== named(choices.usual.model) && t('setup.becomesDefault')
}

export function ContextGauge({ usedTokens, windowTokens }: NonNullable<Controls['context']>): ReactNode {
  const { t } = useTranslation()
  const percent = Math.min(100, Math.round((100 * usedTokens) / windowTokens))
  const shown = percent === 0 ? '<1' : percent
  return (
    <span
      role="meter"
      className={styles.gauge}
      aria-label={t('setup.context')}
      aria-valuenow={percent}
      title={t('setup.contextTokens', { usedTokens, windowTokens })}
      data-tone={usedTokens >= NEARLY_FULL * windowTokens ? 'unsure' : undefined}
    >
      <Fitted full={t('setup.contextFull', { percent: shown })} brief={`${shown}%`} />
    </span>
  )
}
