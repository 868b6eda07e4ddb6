import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { missingFoldersOf, type ListedOriginal, type RepairRun, type Skipped } from '#shared/health.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { problemLine } from '../locales/words.ts'
import { Button, IconButton } from '../ui/button.tsx'
import { Progress } from '../ui/progress.tsx'
import { Refusal } from '../ui/refusal.tsx'
import { attempt } from '../window/notices.ts'
import type { Question } from './confirm.tsx'
import styles from './health.module.css'
import { UndoAll } from './originals.tsx'
import { SavedCopy } from './saved-copy.tsx'
import { showHealthOf, useHealth } from './store.ts'
import { afterwardsText, afterwardsTone, nameOf } from './words.ts'

function MissingFolders({ of }: { of: Pick<ListedOriginal, 'afterwards'>[] }): ReactNode {
  const { t } = useTranslation()
  return missingFoldersOf(of.map(({ afterwards }) => afterwards)).map((folder) => (
    <p key={folder} data-tone="unsure">
      {t('health.missingFolder', { folder })}
    </p>
  ))
}

function LastRepair({ original, onUndo }: { original: ListedOriginal; onUndo: () => void }): ReactNode {
  const { t } = useTranslation()
  const { title, path, target, afterwards } = original
  return (
    <section role="status" className={`scroll selectable ${styles.strip}`}>
      <header>
        <strong className="clip">
          {t(target === undefined ? 'health.originals.aside' : 'health.originals.repaired')}: {nameOf(title, path)}
        </strong>
        <Button onPress={onUndo}>{t('health.originals.undo')}</Button>
        <IconButton
          icon={X}
          label={t('health.dismiss')}
          onPress={() => useHealth.setState({ lastRepair: undefined })}
        />
      </header>
      {afterwards && <p data-tone={afterwardsTone(afterwards)}>{afterwardsText(afterwards)}</p>}
      <MissingFolders of={[original]} />
    </section>
  )
}

const SKIPPED_SHOWN = 50

function RunReport({ run, undo }: { run: RepairRun; undo: ReactNode }): ReactNode {
  const { t } = useTranslation()
  const { state, total, done, repaired, skipped, problem } = run
  const end = (): void => attempt(api.endRepairRun())
  if (state === 'running') {
    return (
      <section className={styles.strip}>
        <header>
          <Progress label={t('health.run.running', { done, total })} fraction={done / Math.max(1, total)} />
          <Button onPress={end}>{t('cancel')}</Button>
        </header>
      </section>
    )
  }
  const opened = repaired.filter(({ afterwards }) => afterwards.state === 'opens').length
  const others = Map.groupBy(
    repaired.map(({ afterwards }) => afterwards).filter((afterwards) => afterwards.state !== 'opens'),
    (afterwards) => afterwards.state,
  )
  const why = (one: Skipped): string =>
    one.problem ? problemLine(one.problem) : t(`health.reservations.${one.reservation}`)
  return (
    <section role="status" className={`scroll selectable ${styles.strip}`} tabIndex={0}>
      <header>
        <strong>{t(`health.run.${state}`, { repaired: repaired.length, total })}</strong>
        {undo}
        <IconButton icon={X} label={t('health.dismiss')} onPress={end} />
      </header>
      {problem && <Refusal problem={problem} />}
      {opened > 0 && <p>{t('health.run.opens', { opened })}</p>}
      {[...others.values()].map(([first]) => (
        <p key={first!.state} data-tone={afterwardsTone(first!)}>
          {afterwardsText(first!)}
        </p>
      ))}
      <MissingFolders of={repaired} />
      {skipped.length > 0 && <p>{t('health.run.skipped', { skipped: skipped.length })}</p>}
      <ul>
        {skipped.slice(0, SKIPPED_SHOWN).map((one) => (
          <li key={one.id}>
            <button className="link" onClick={() => showHealthOf(one.id)}>
              {nameOf(one.title, one.path)}
            </button>{' '}
            <span className="dim">· {why(one)}</span>
          </li>
        ))}
      </ul>
    </section>
  )
}

/** What became of a repair. It stands under the list, from which the file has gone. */
export function Outcomes({
  originals,
  ask,
}: {
  originals: ListedOriginal[]
  ask: (question: Question) => void
}): ReactNode {
  const run = useCall('repairRun', []).data
  const { view, saved, lastRepair } = useHealth()
  const last = originals.find(({ id, canUndo }) => id === lastRepair && canUndo)
  const batch = run?.repaired[0]?.batch
  // Among the originals, the bar has this button.
  const undo = view !== 'originals' && <UndoAll originals={originals} batch={batch} ask={ask} />
  const isUndone = batch !== undefined && !originals.some((original) => original.batch === batch)
  return (
    <div className={styles.strips}>
      {run && (run.state === 'running' || !(last || isUndone)) && <RunReport run={run} undo={undo} />}
      {last && <LastRepair original={last} onUndo={() => ask({ kind: 'undo', original: last })} />}
      {saved && <SavedCopy saved={saved} />}
    </div>
  )
}
