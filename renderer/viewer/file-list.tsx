import { FileDiff, SearchX } from 'lucide-react'
import { useRef, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { toProblem } from '#shared/errors.ts'
import type { ChangedFile, FileEdit } from '#shared/explain.ts'
import { useCall } from '../engine/queries.ts'
import { clock, dateAndTime, joined } from '../locales/format.ts'
import { Diff } from '../text/diff.tsx'
import { Bar } from '../ui/bar.tsx'
import { Broken, Empty } from '../ui/empty.tsx'
import { Fold } from '../ui/fold.tsx'
import { Refusal } from '../ui/refusal.tsx'
import { TextField } from '../ui/text-field.tsx'
import { useKeptScroll } from '../ui/use-kept-scroll.ts'
import { useKeys } from '../ui/use-keys.ts'
import { useKept } from '../window/kept.ts'
import { openSession } from '../window/navigation.ts'
import { useViewing } from '../window/viewing.ts'
import styles from './file-list.module.css'

const PAGE = 20
/** With so few files, their diffs are what the user came for. */
const OPEN_AT_ONCE = 3

/** The files that the session and its subagents changed, each with its diffs in order. */
export function FileList(): ReactNode {
  const { t } = useTranslation()
  const { key } = useViewing()
  const [text, setText] = useKept('files filter', '')
  const scroll = useKeptScroll('files')
  const input = useRef<HTMLInputElement>(null)
  useKeys({ '/': () => input.current?.select() })
  const { data, error } = useCall('changedFiles', [key, text.trim()])
  const { items = [], total = 0, unread = 0 } = data ?? {}
  return (
    <>
      <Bar end={<TextField ref={input} type="search" label={t('files.filter')} value={text} onChange={setText} />} />
      {error && <Broken error={error} />}
      {data?.total === 0 &&
        (text ? (
          <Empty icon={SearchX} title={t('files.noMatch')} />
        ) : (
          <Empty icon={FileDiff} title={t('files.none')} />
        ))}
      {!error && data?.total !== 0 && (
        <section ref={scroll} className={`scroll ${styles.files}`} aria-label={t('files.label')}>
          {items.map((file) => (
            <Fold key={file.path} name={file.path} line={<FileLine file={file} />} startsOpen={total <= OPEN_AT_ONCE}>
              <Edits path={file.path} start={0} />
            </Fold>
          ))}
        </section>
      )}
      <p className={styles.note}>
        {unread > 0 && <span data-tone="unsure">{t('files.unread', { count: unread })} </span>}
        {total > items.length && `${t('failures.shown', { shown: items.length, total })} `}
        {t('files.notCovered')}
      </p>
    </>
  )
}

function FileLine({
  file: { path, isNew, gone, edits, bySubagents, added, removed },
}: {
  file: ChangedFile
}): ReactNode {
  const { t } = useTranslation()
  return (
    <>
      <span className="mono clip" title={path}>
        {path}
      </span>
      <span className={styles.facts}>
        {joined(
          isNew && t('files.new'),
          gone && t(`files.${gone}`),
          t('files.edits', { count: edits }),
          bySubagents > 0 && t('files.bySubagents', { count: bySubagents }),
        )}
      </span>
      <span className={styles.counts} data-numeric>
        {added > 0 && <span data-tone="ok">+{added}</span>} {removed > 0 && <span data-tone="failed">−{removed}</span>}
      </span>
    </>
  )
}

/** A page of a file's diffs, and on request the pages after it. */
function Edits({ path, start }: { path: string; start: number }): ReactNode {
  const { t } = useTranslation()
  const [wantsMore, setWantsMore] = useKept(`edits after ${start} ${path}`, false)
  const { data, error } = useCall('fileEdits', [useViewing().key, path, start, PAGE])
  if (error) return <Refusal problem={toProblem(error)} />
  const left = (data?.total ?? 0) - start - PAGE
  return (
    <>
      {data?.items.map((edit) => (
        <Edit key={`${edit.key} ${edit.rowId}`} edit={edit} />
      ))}
      {wantsMore && <Edits path={path} start={start + PAGE} />}
      {left > 0 && !wantsMore && (
        <button className="link" onClick={() => setWantsMore(true)}>
          {t('files.later', { count: left })}
        </button>
      )}
    </>
  )
}

function Edit({ edit: { key, subagent, rowId, turn, time, tool, kind, diff } }: { edit: FileEdit }): ReactNode {
  const { t } = useTranslation()
  const { jump } = useViewing()
  const heading = (
    <span className={styles.heading}>
      <button className="link clip" onClick={() => (subagent === undefined ? jump(rowId) : openSession(key, rowId))}>
        {joined(
          subagent !== undefined && t('files.subagent', { title: subagent }),
          t('ledger.turn', { turn: turn ?? '?' }),
          tool,
        )}
      </button>
      <span>{kind !== 'edited' && t(`files.${kind}`)}</span>
      <time title={dateAndTime(time)}>{clock(time)}</time>
    </span>
  )
  return (
    <div>
      <Diff path={heading} lines={diff.lines} />
      {diff.omittedLines > 0 && <p data-tone="unsure">{t('inspector.omittedLines', { count: diff.omittedLines })}</p>}
    </div>
  )
}
