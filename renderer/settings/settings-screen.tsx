import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { SECTIONS, type SettingName } from '#shared/settings.ts'
import { useCall } from '../engine/queries.ts'
import { Bar } from '../ui/bar.tsx'
import { Segments } from '../ui/choices.tsx'
import { Broken } from '../ui/empty.tsx'
import { Refusal } from '../ui/refusal.tsx'
import { useKeptScroll } from '../ui/use-kept-scroll.ts'
import { showSettings, useNavigation } from '../window/navigation.ts'
import { SETTINGS_PAGES } from '../window/place.ts'
import { Diagnostics } from './diagnostics.tsx'
import { PluginPanel } from './plugin-panel.tsx'
import { Setting } from './setting.tsx'
import styles from './settings-screen.module.css'

export function SettingsScreen(): ReactNode {
  const { t } = useTranslation()
  const page = useNavigation(({ place }) => place.settingsPage ?? 'general')
  const { data, error } = useCall('settings', [])
  const scroll = useKeptScroll(page)
  if (error) return <Broken error={error} />
  const names = page === 'diagnostics' ? [] : (Object.keys(SECTIONS[page]) as SettingName[])
  const isBesideItsSetting = names.some((name) => data?.values.faults?.[name]?.message === data?.problem?.message)
  return (
    <main ref={scroll} className="scroll">
      <Bar title={t('screens.settings')}>
        <Segments
          label={t('screens.settings')}
          value={page}
          options={SETTINGS_PAGES.map((name) => [name, t(`settings.pages.${name}`)])}
          onChange={showSettings}
        />
      </Bar>
      <div className={styles.settings}>
        {data?.problem && !isBesideItsSetting && (
          <section>
            <Refusal problem={data.problem} />
          </section>
        )}
        {page === 'tools' && <PluginPanel />}
        {page === 'diagnostics' ? (
          <Diagnostics />
        ) : (
          data &&
          names.map((name) => (
            <Setting key={name} name={name} value={data.values[name]} fault={data.values.faults?.[name]} />
          ))
        )}
      </div>
    </main>
  )
}
