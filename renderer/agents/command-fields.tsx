import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { COMMAND_NAMES, type Project, type ProjectCommands } from '#shared/attempts.ts'
import { Button } from '../ui/button.tsx'
import { LinesField, TextField } from '../ui/text-field.tsx'
import styles from './form.module.css'
import { Field } from './form.tsx'

interface Props {
  project: Project
  value: ProjectCommands
  onChange: (change: ProjectCommands) => void
}

/** A folder's commands. One that its files suggest is only offered, until the user takes it. */
export function CommandFields({ project: { suggested, hasIncludeFile }, value, onChange }: Props): ReactNode {
  const { t } = useTranslation()
  return (
    <div className={styles.commands}>
      {COMMAND_NAMES.map((name) => (
        <Field key={name} label={t(`attempts.commands.${name}`)}>
          <TextField
            label={t(`attempts.commands.${name}`)}
            placeholder={t('attempts.commands.none')}
            spellCheck={false}
            value={value[name] ?? ''}
            onChange={(text) => onChange({ [name]: text })}
          />
          {!value[name] && suggested[name] && (
            <Button onPress={() => onChange({ [name]: suggested[name] })}>
              {t('attempts.commands.use', { command: suggested[name] })}
            </Button>
          )}
        </Field>
      ))}
      <Field label={t('attempts.commands.copy')}>
        <LinesField
          label={t('attempts.commands.copy')}
          placeholder={t('attempts.commands.none')}
          value={value.copy?.join('\n') ?? ''}
          onChange={({ target }) => onChange({ copy: target.value.split('\n') })}
        />
      </Field>
      {hasIncludeFile && <p className="dim">{t('attempts.commands.includeFile')}</p>}
      <p className="dim">{t('attempts.commands.hint')}</p>
    </div>
  )
}
