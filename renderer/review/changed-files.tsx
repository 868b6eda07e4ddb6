import { FileCheck } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { LineComment, ReviewChanges } from '#shared/review.ts'
import { Bar } from '../ui/bar.tsx'
import { Segments } from '../ui/choices.tsx'
import { Empty } from '../ui/empty.tsx'
import { Panes } from '../ui/panes.tsx'
import { useKeys } from '../ui/use-keys.ts'
import { KeptScope, useKept } from '../window/kept.ts'
import { reviewedFile } from '../window/navigation.ts'
import { useRemembered } from '../window/remembered.ts'
import { FileDiff } from './file-diff.tsx'
import { FileList } from './file-list.tsx'
import { listed, notesOf } from './files.ts'
import styles from './review.module.css'
import type { Comments } from './use-comments.ts'

interface Props {
  taskId: string
  /** Names the changes that are chosen, so that each choice keeps its own place in each file. */
  view: string
  changes: ReviewChanges
  comments: Comments
  sent: LineComment[]
  /** Chooses which changes show. */
  chooser: ReactNode
}

/** The list of files, beside the lines of one. */
export function ChangedFiles({ taskId, view, changes, comments, sent, chooser }: Props): ReactNode {
  const { t, i18n } = useTranslation()
  const [path, setPath] = useKept<string | undefined>(reviewedFile(taskId), undefined)
  const [entered, setEntered] = useState<1 | -1>()
  const [isSplit, setSplit] = useRemembered('side by side', false)
  const all = [...sent, ...comments.drafts]
  const files = listed(changes, all)
  const selected = files.find((file) => file.path === path) ?? files.find(({ group }) => group !== 'ignored')

  function pick(next: string | undefined, step?: 1 | -1): void {
    if (next === undefined) return
    setPath(next)
    setEntered(step)
  }

  const beside = (step: 1 | -1): string | undefined => files[files.indexOf(selected!) + step]?.path
  useKeys({ ']': () => pick(beside(1)), '[': () => pick(beside(-1)), u: () => setSplit(!isSplit) })

  const { file, group = 'changed' } = selected ?? {}
  const hasSides =
    file !== undefined && file.change !== 'added' && file.change !== 'deleted' && file.patch.includes('\n@@')
  const layouts = (
    <Segments
      label={t('review.layout')}
      value={isSplit ? 'split' : 'unified'}
      options={(['unified', 'split'] as const).map((name) => [name, t(`review.layouts.${name}`)])}
      onChange={(layout) => setSplit(layout === 'split')}
    />
  )
  const side = (
    <aside className={styles.files} aria-label={t('review.files')}>
      {chooser}
      {files.length > 0 && (
        <KeptScope value={`review ${taskId}/`}>
          <FileList files={files} selected={selected} comments={all} onPick={pick} />
        </KeptScope>
      )}
      {files.length > 0 && all.length === 0 && <p className={`dim ${styles.hint}`}>{t('review.howToComment')}</p>}
    </aside>
  )
  const scope = `review ${taskId} ${view} ${selected?.path}/`
  return (
    <Panes id="review" at="start" sizePx={272} side={side}>
      {selected ? (
        <section className={styles.shown} aria-label={t('agents.task.changes')}>
          <Bar end={hasSides && layouts}>
            <h2 className={`selectable ${styles.heading}`}>
              <span className="mono">{selected.path}</span>
              <span className="dim">{file && notesOf(file, t, i18n.language).map((note) => ` · ${note}`)}</span>
            </h2>
          </Bar>
          {group !== 'changed' && <p className={`dim ${styles.note}`}>{t(`review.hints.${group}`)}</p>}
          <KeptScope key={scope} value={scope}>
            <FileDiff
              taskId={taskId}
              path={selected.path}
              patch={file?.patch ?? ''}
              isSplit={isSplit && hasSides}
              isSince={view === 'since'}
              comments={comments}
              sent={sent}
              entered={entered}
              onPast={(step) => pick(beside(step), step)}
            />
          </KeptScope>
        </section>
      ) : (
        <Empty icon={FileCheck} title={t('review.none')} hint={t('review.notCovered')} />
      )}
    </Panes>
  )
}
