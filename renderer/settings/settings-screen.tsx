import { useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { toProblem, type Problem } from '#shared/errors.ts'
import { SETTING_NAMES, SETTINGS, type SettingName, type Settings } from '#shared/settings.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { problemText } from '../locales/words.ts'
import { Bar } from '../ui/bar.tsx'
import { Segments } from '../ui/choices.tsx'
import { Broken } from '../ui/empty.tsx'
import { FolderList } from './folder-list.tsx'
import styles from './settings-screen.module.css'

export function SettingsScreen(): ReactNode {
  const { t } = useTranslation()
  const { data, error } = useCall('settings', [])
  if (error) return <Broken error={error} />
  return (
    <main className="scroll">
      <Bar title={t('screens.settings')} />
      <div className={styles.settings}>
        {data && SETTING_NAMES.map((name) => <Setting key={name} name={name} value={data.values[name]} />)}
      </div>
    </main>
  )
}

function Setting({ name, value }: { name: SettingName; value: Settings[SettingName] }): ReactNode {
  const { t } = useTranslation()
  const [refusal, setRefusal] = useState<Problem>()
  const spec = SETTINGS[name]
  const label = t(`settings.${name}.label`)

  async function save(next: unknown): Promise<boolean> {
    const problem = await api.setSetting(name, next).then(() => undefined, toProblem)
    setRefusal(problem)
    return !problem
  }

  return (
    <section aria-label={label}>
      <h2>{label}</h2>
      <p className="dim">{t(`settings.${name}.hint`)}</p>
      {spec.control === 'folders' ? (
        <FolderList folders={value as string[]} isRefused={refusal !== undefined} save={save} />
      ) : (
        <Segments
          label={label}
          value={value as string}
          options={spec.choices.map((choice) => [choice, t(`settings.choices.${choice}`)])}
          onChange={(choice) => void save(choice)}
        />
      )}
      {refusal && (
        <p role="alert" data-tone="failed">
          {Object.values(problemText(refusal)).join(' ')}
        </p>
      )}
    </section>
  )
}
