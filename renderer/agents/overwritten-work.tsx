import { useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { TaskDetail } from '#shared/agents.ts'
import { restoreOf, standing, type Overwritten, type Restored, type RestoreRequest } from '#shared/changes.ts'
import { api } from '../engine/api.ts'
import { refetch } from '../engine/queries.ts'
import { Button } from '../ui/button.tsx'
import { attempt } from '../window/notices.ts'
import styles from './changes.module.css'
import { SomeFiles } from './some-files.tsx'

/** The user's uncommitted work that the agent replaced, with the way back for each file. */
export function OverwrittenWork({ id, detail }: { id: string; detail: TaskDetail | undefined }): ReactNode {
  const { t } = useTranslation()
  if (!detail?.changes?.overwritten?.length) return null
  const { restores, changes } = detail
  const isMended = changes.overwritten!.every((work) => restoreOf(work, restores))
  const title = t(isMended ? 'agents.diff.allRestored' : 'agents.diff.overwritten')
  return (
    <section className={styles.overwritten} aria-label={title}>
      <h3 data-tone={isMended ? undefined : 'failed'}>{title}</h3>
      {!isMended && <p className="dim">{t('agents.diff.restoreHint')}</p>}
      <SomeFiles files={changes.overwritten!} first={5}>
        {(work, index) => <Work key={index} id={id} work={work} restores={restores} />}
      </SomeFiles>
    </section>
  )
}

function Work({ id, work, restores }: { id: string; work: Overwritten; restores: Restored[] }): ReactNode {
  const { t } = useTranslation()
  const [isBusy, setBusy] = useState(false)
  const { path, round, staged, canRestore } = work
  const restored = restoreOf(work, restores)
  // An undo takes back the file's last restore, which may be that of another row.
  const canAct = restored ? restored === standing(restores, path).at(-1) : canRestore
  function act(): void {
    const request: RestoreRequest = restored ? { path, undo: true } : { path, round, staged }
    setBusy(true)
    attempt(
      api
        .restoreFile(id, request)
        .then(() => refetch('task'))
        .finally(() => setBusy(false)),
    )
  }
  const { keptPath } = restored ?? {}
  return (
    <div className={styles.work}>
      <p>
        <span className="mono selectable">{path}</span>
        {staged && <span className="dim"> · {t('agents.diff.staged')}</span>}
        {!canRestore && <span className="dim"> · {t('agents.diff.lost')}</span>}
        {restored && <span data-tone="ok"> · {t('agents.diff.restored')}</span>}
      </p>
      {canAct && (
        <Button
          aria-label={t(restored ? 'agents.diff.undoFile' : 'agents.diff.restoreFile', { path })}
          isPending={isBusy}
          onPress={act}
        >
          {t(restored ? 'agents.diff.undo' : 'agents.diff.restore')}
        </Button>
      )}
      {keptPath && (
        <details>
          <summary className="dim">{t('agents.diff.replaced')}</summary>
          <p className="mono selectable">{keptPath}</p>
        </details>
      )}
    </div>
  )
}
