import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { ADVANCED, SECTIONS, SETTINGS, type SettingName, type Settings } from '#shared/settings.ts'
import { useCall } from '../engine/queries.ts'
import { joined } from '../locales/format.ts'
import { Bar } from '../ui/bar.tsx'
import { Segments } from '../ui/choices.tsx'
import { Broken } from '../ui/empty.tsx'
import { Fold } from '../ui/fold.tsx'
import { Refusal } from '../ui/refusal.tsx'
import { useKeptScroll } from '../ui/use-kept-scroll.ts'
import { showSettings, useNavigation } from '../window/navigation.ts'
import { SETTINGS_PAGES } from '../window/place.ts'
import { Diagnostics } from './diagnostics.tsx'
import { useDrafts } from './drafts.ts'
import { PluginPanel } from './plugin-panel.tsx'
import { Setting } from './setting.tsx'
import styles from './settings-screen.module.css'

function Section({ page, names, values }: { page: string; names: SettingName[]; values: Settings }): ReactNode {
  const { t } = useTranslation()
  const drafts = useDrafts()
  const { usual = [], advanced = [] } = Object.groupBy(names, (name) =>
    ADVANCED.includes(name) ? 'advanced' : 'usual',
  )
  const draw = (name: SettingName): ReactNode => (
    <Setting key={name} name={name} value={values[name]} fault={values.faults?.[name]} />
  )
  const changed = advanced.filter((name) => String(values[name]) !== String(SETTINGS[name].default)).length
  const line = joined(t('settings.advanced'), changed > 0 && t('settings.changed', { count: changed }))
  const hasTrouble = advanced.some((name) => values.faults?.[name] ?? drafts[name]?.refusal)
  return (
    <>
      {usual.map(draw)}
      {advanced.length > 0 && (
        <div className={styles.advanced}>
          <Fold name={`advanced ${page}`} line={line} startsOpen={hasTrouble}>
            {advanced.map(draw)}
          </Fold>
        </div>
      )}
    </>
  )
}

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
          data && <Section key={page} page={page} names={names} values={data.values} />
        )}
      </div>
    </main>
  )
}
