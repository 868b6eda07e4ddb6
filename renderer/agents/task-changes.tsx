import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { Changes, FileDiff } from '#shared/agents.ts'
import { Diff } from '../text/diff.tsx'
import { Part } from '../ui/part.tsx'
import { useKept } from '../window/kept.ts'
import { LineCounts } from './status.tsx'
import styles from './task.module.css'

/** Files past this many lines in all start folded, so that a huge patch opens at once. */
const OPEN_LINES = 1500

export function TaskChanges({ changes }: { changes: Changes | undefined }): ReactNode {
  const { t } = useTranslation()
  if (!changes?.files.length)
    return <p className={`dim ${styles.none}`}>{t(changes ? 'agents.diff.none' : 'agents.diff.noRepository')}</p>
  const { own = [], dirty = [] } = Object.groupBy(changes.files, (file) => (file.dirtyAtStart ? 'dirty' : 'own'))
  const linesBefore = (index: number): number =>
    own.slice(0, index + 1).reduce((sum, { lines }) => sum + lines.length, 0)
  return (
    <>
      {changes.truncated && (
        <p className={styles.none} data-tone="unsure">
          {t('agents.diff.truncated')}
        </p>
      )}
      {own.length > 0 && (
        <Part label={t('agents.task.changes')}>
          {own.map((file, index) => (
            <File key={file.path} file={file} startsOpen={index < 100 && linesBefore(index) <= OPEN_LINES} />
          ))}
        </Part>
      )}
      {dirty.length > 0 && (
        <Part label={t('agents.diff.dirty')}>
          <p className="dim">{t('agents.diff.dirtyHint')}</p>
          {dirty.map((file) => (
            <File key={file.path} file={file} startsOpen={false} />
          ))}
        </Part>
      )}
    </>
  )
}

function File({ file, startsOpen }: { file: FileDiff; startsOpen: boolean }): ReactNode {
  const { t } = useTranslation()
  const [isOpen, setOpen] = useKept(`fold ${file.path}`, startsOpen)
  const heading = (
    <button
      className={styles.file}
      aria-expanded={isOpen}
      disabled={file.lines.length === 0}
      onClick={() => setOpen(!isOpen)}
    >
      <span>
        {file.path}
        {file.untracked && ` · ${t('agents.diff.new')}`}
      </span>
      <LineCounts {...file} />
    </button>
  )
  return <Diff path={heading} lines={isOpen ? file.lines : []} />
}
