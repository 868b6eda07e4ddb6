import { useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { toProblem, type Problem } from '#shared/errors.ts'
import type { PluginAction, PluginStatus } from '#shared/plugin.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { Diff } from '../text/diff.tsx'
import { Button } from '../ui/button.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { Refusal } from '../ui/refusal.tsx'
import styles from './plugin-panel.module.css'

const TONES = { missing: undefined, outdated: 'unsure', broken: 'failed', installed: undefined, loaded: 'ok' }
const REMEDIES = {
  missing: 'install',
  outdated: 'update',
  broken: 'reinstall',
  installed: undefined,
  loaded: undefined,
} as const

function stateOf({ installed, current, loaded, problems }: PluginStatus): keyof typeof TONES {
  if (!installed) return 'missing'
  if (!current) return 'outdated'
  if (loaded) return 'loaded'
  return problems.some(({ reason }) => reason === 'plugin-broken') ? 'broken' : 'installed'
}

export function PluginPanel(): ReactNode {
  const { t } = useTranslation()
  const { data: homes = [] } = useCall('pluginHomes', [])

  return (
    <section aria-label={t('plugin.label')}>
      <h2>{t('plugin.label')}</h2>
      <p className="dim">{t('plugin.hint')}</p>
      {homes.map((home) => (
        <div key={home} role="group" aria-label={home} className={styles.home}>
          {homes.length > 1 && <p className="mono selectable">{home}</p>}
          <InHome home={home} />
        </div>
      ))}
    </section>
  )
}

function InHome({ home }: { home: string }): ReactNode {
  const { t } = useTranslation()
  const [action, setAction] = useState<PluginAction>()
  const { data: status, error, refetch } = useCall('pluginStatus', [home])
  if (error) return <Refusal problem={toProblem(error)} />
  if (!status) return null

  const state = stateOf(status)
  const remedy = REMEDIES[state]
  return (
    <>
      <div className={styles.state}>
        <output data-tone={TONES[state]}>{t(`plugin.states.${state}`)}</output>
        {remedy && (
          <Button primary onPress={() => setAction('install')}>
            {t(`plugin.${remedy}`)}
          </Button>
        )}
        {status.installed && <Button onPress={() => setAction('remove')}>{t('plugin.remove')}</Button>}
      </div>
      {status.problems.map((problem, index) => (
        <Refusal key={index} problem={problem} />
      ))}
      {state === 'installed' && (
        <p className="dim">
          {t('plugin.desktop')} <span className="mono selectable">{status.folder}</span>
        </p>
      )}
      {action && (
        <ChangeDialog action={action} status={status} onDone={() => void refetch().then(() => setAction(undefined))} />
      )}
    </>
  )
}

function ChangeDialog({
  action,
  status: { home, folder },
  onDone,
}: {
  action: PluginAction
  status: PluginStatus
  onDone: () => void
}): ReactNode {
  const { t } = useTranslation()
  const { data: change, error } = useCall('pluginChange', [home, action])
  const [refusal, setRefusal] = useState<Problem>()
  const problem = error ? toProblem(error) : refusal
  const apply = (): void =>
    void api.changePlugin(home, action).then(onDone, (cause: unknown) => setRefusal(toProblem(cause)))
  return (
    <Dialog wide title={t(`plugin.titles.${action}`)} onClose={onDone}>
      <div className={styles.change}>
        <p>{t(`plugin.effects.${action}`, { folder })}</p>
        {change && <p>{t(change.lines.length > 0 ? 'plugin.change' : 'plugin.noChange')}</p>}
        {change && change.lines.length > 0 && <Diff {...change} />}
        {problem && <Refusal problem={problem} />}
        <footer>
          <Button onPress={onDone}>{t('cancel')}</Button>
          <Button primary isDisabled={!change} onPress={apply}>
            {t(`plugin.confirm.${action}`)}
          </Button>
        </footer>
      </div>
    </Dialog>
  )
}
