import type { TFunction } from 'i18next'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { Changes, FileDiff } from '#shared/changes.ts'
import { toProblem } from '#shared/errors.ts'
import { byteSize } from '#shared/text.ts'
import { useCall } from '../engine/queries.ts'
import { useKept } from '../window/kept.ts'
import { Diff } from '../text/diff.tsx'
import { Select } from '../ui/choices.tsx'
import { Part } from '../ui/part.tsx'
import { Refusal } from '../ui/refusal.tsx'
import own from './changes.module.css'
import { SomeFiles } from './some-files.tsx'
import { LineCounts } from './status.tsx'
import styles from './task.module.css'

/** Files past this many lines in all start folded, so that a huge patch opens at once. */
const OPEN_LINES = 1500
const LINK = '120000'
const EXECUTABLE = '100755'

export function TaskChanges({ id, changes }: { id: string; changes: Changes | undefined }): ReactNode {
  const { t } = useTranslation()
  const [round, setRound] = useKept<string | undefined>(`round ${id}`, undefined)
  const { data: ofRound, error } = useCall('roundChanges', round === undefined ? undefined : [id, Number(round)])
  if (!changes) return <p className={`dim ${styles.none}`}>{t('agents.diff.noRepository')}</p>
  const rounds = Array.from({ length: changes.rounds ?? 0 }, (_, index) => String(index + 1))
  const shown = round === undefined ? changes : ofRound
  return (
    <>
      {rounds.length > 1 && (
        <div className={styles.none}>
          <Select
            label={t('agents.diff.rounds')}
            any={t('agents.diff.allRounds')}
            value={round}
            options={rounds.map((value) => [value, t('agents.diff.round', { round: value })])}
            onChange={setRound}
          />
        </div>
      )}
      {error && <Refusal problem={toProblem(error)} />}
      {shown && <Files id={id} changes={shown} />}
      <p className={`dim ${styles.none}`}>{t('agents.diff.notCovered')}</p>
    </>
  )
}

function Files({
  id,
  changes: { files, truncated, isApproximate, alongside = [] },
}: {
  id: string
  changes: Changes
}): ReactNode {
  const { t } = useTranslation()
  const { agents = [], ...apart } = Object.groupBy(files, (file) =>
    file.dirtyAtStart ? 'dirty' : file.changedLater ? 'later' : 'agents',
  )
  const linesBefore = (index: number): number =>
    agents.slice(0, index + 1).reduce((sum, { lines }) => sum + lines.length, 0)
  const caveats = [
    files.length > 0 && alongside.length > 0 && t('agents.diff.alongside', { names: alongside.join(', ') }),
    isApproximate && t('agents.diff.approximate'),
    truncated && t('agents.diff.truncated'),
  ]
  return (
    <>
      {files.length === 0 && <p className={`dim ${styles.none}`}>{t('agents.diff.none')}</p>}
      {caveats.map(
        (text) =>
          text && (
            <p key={text} className={styles.none} data-tone="unsure">
              {text}
            </p>
          ),
      )}
      {agents.length > 0 && (
        <Part label={t('agents.task.changes')}>
          <SomeFiles files={agents}>
            {(file, index) => (
              <File
                key={file.path}
                taskId={id}
                file={file}
                startsOpen={index < 100 && linesBefore(index) <= OPEN_LINES}
              />
            )}
          </SomeFiles>
        </Part>
      )}
      {(['dirty', 'later'] as const).map(
        (why) =>
          apart[why] && (
            <Part key={why} label={t(`agents.diff.${why}`)}>
              <p className="dim">{t(`agents.diff.${why}Hint`)}</p>
              <SomeFiles files={apart[why]}>
                {(file) => <File key={file.path} taskId={id} file={file} startsOpen={false} />}
              </SomeFiles>
            </Part>
          ),
      )}
    </>
  )
}

function modeNote({ before, after }: NonNullable<FileDiff['mode']>, t: TFunction): string {
  if (before === LINK || after === LINK) return t(after === LINK ? 'agents.diff.link' : 'agents.diff.notLink')
  return t(after === EXECUTABLE ? 'agents.diff.executable' : 'agents.diff.notExecutable')
}

/** What happened to a file that its lines do not say. */
function notesOf({ change, from, hidden, bytes, mode }: FileDiff, t: TFunction, language: string): string[] {
  const sizes = [bytes?.before, bytes?.after].flatMap((size) => (size === undefined ? [] : byteSize(size, language)))
  return [
    change !== 'changed' && t(`agents.diff.${change}`, { from }),
    mode && modeNote(mode, t),
    hidden && t(`agents.diff.${hidden}`),
    sizes.join(' → '),
  ].flatMap((note) => note || [])
}

function File({ taskId, file, startsOpen }: { taskId: string; file: FileDiff; startsOpen: boolean }): ReactNode {
  const { t, i18n } = useTranslation()
  const [isOpen, setOpen] = useKept(`diff ${taskId} ${file.path}`, startsOpen)
  const heading = (
    <button
      className={styles.file}
      aria-expanded={isOpen}
      disabled={file.lines.length === 0}
      onClick={() => setOpen(!isOpen)}
    >
      <span className={own.name}>{[file.path, ...notesOf(file, t, i18n.language)].join(' · ')}</span>
      <LineCounts {...file} />
    </button>
  )
  return <Diff path={heading} lines={isOpen ? file.lines : []} />
}
