import { useEffect, useState, type ReactNode } from 'react'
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

/** Nothing tells the app when DSH loads the plugin. */
const POLL_MS = 1000
const TONES = { missing: undefined, outdated: 'unsure', installed: undefined, loaded: 'ok' }

function stateOf({ installed, current, loaded }: PluginStatus): keyof typeof TONES {
  if (!installed) return 'missing'
  if (!current) return 'outdated'
  return loaded ? 'loaded' : 'installed'
}

export function PluginPanel(): ReactNode {
  const { t } = useTranslation()
  const [action, setAction] = useState<PluginAction>()
  const { data: status, error, refetch } = useCall('pluginStatus', [])
  useEffect(() => {
    const timer = setInterval(() => void refetch(), POLL_MS)
    return () => clearInterval(timer)
  }, [refetch])

  return (
    <section aria-label={t('plugin.label')}>
      <h2>{t('plugin.label')}</h2>
      <p className="dim">{t('plugin.hint')}</p>
      {error && <Refusal problem={toProblem(error)} />}
      {status && !error && (
        <div className={styles.state}>
          <output data-tone={TONES[stateOf(status)]}>{t(`plugin.states.${stateOf(status)}`)}</output>
          {!status.current && (
            <Button primary onPress={() => setAction('install')}>
              {t(status.installed ? 'plugin.update' : 'plugin.install')}
            </Button>
          )}
          {status.installed && <Button onPress={() => setAction('remove')}>{t('plugin.remove')}</Button>}
        </div>
      )}
      {status?.installed && !status.loaded && (
        <p className="dim">
          {t('plugin.desktop')} <span className="mono selectable">{status.folder}</span>
        </p>
      )}
      {status && action && (
        <ChangeDialog
          action={action}
          folder={status.folder}
          onDone={() => void refetch().then(() => setAction(undefined))}
        />
      )}
    </section>
  )
}

function ChangeDialog({
  action,
  folder,
  onDone,
}: {
  action: PluginAction
  folder: string
  onDone: () => void
}): ReactNode {
  const { t } = useTranslation()
  const { data: change, error } = useCall('pluginChange', [action])
  const [refusal, setRefusal] = useState<Problem>()
  const problem = error ? toProblem(error) : refusal
  const apply = (): void => void api.changePlugin(action).then(onDone, (cause: unknown) => setRefusal(toProblem(cause)))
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
