import {
  useCallback,
  useEffect,
  useEffectEvent,
  useMemo,
  useRef,
  useState,
  type CSSProperties,
  type ReactNode,
} from 'react'
import { useTranslation } from 'react-i18next'
import type { LineComment } from '#shared/review.ts'
import { api } from '../engine/api.ts'
import { useKeys } from '../ui/use-keys.ts'
import { useCursor } from '../ui/use-cursor.ts'
import { VirtualList, type Target } from '../ui/virtual-list.tsx'
import { useKept } from '../window/kept.ts'
import { attempt } from '../window/notices.ts'
import { CommentCard } from './comment-card.tsx'
import { DiffRow } from './diff-row.tsx'
import styles from './diff.module.css'
import { gapName, linesIn, parsePatch, type Gap, type Line } from './patch.ts'
import { commentOn, lineFor, linesOf, nextChange, rowsOf, type Row } from './rows.ts'
import { useColours } from './use-colours.ts'
import type { Comments } from './use-comments.ts'

const LIST = 'lines'
const ROW_PX = 20

interface Props {
  taskId: string
  path: string
  patch: string
  isSplit: boolean
  comments: Comments
  /** The old side is the state of the last review. */
  isSince: boolean
  /** The comments of the last review. */
  sent: LineComment[]
  /** The keys have led here from the file before, or from the one after. */
  entered: 1 | -1 | undefined
  /** There is no further change in this file. */
  onPast: (step: 1 | -1) => void
}

/** One file's lines, with their comments. */
export function FileDiff({ taskId, path, patch, isSplit, isSince, comments, sent, entered, onPast }: Props): ReactNode {
  const { t } = useTranslation()
  const root = useRef<HTMLDivElement>(null)
  const [unfolded, setUnfolded] = useKept<Record<string, Line[]>>('unfolded', {})
  const parsed = useMemo(() => parsePatch(patch), [patch])
  const entries = useMemo(
    () => parsed.flatMap((entry) => (entry.sign === 'gap' && unfolded[gapName(entry)]) || entry),
    [parsed, unfolded],
  )
  const rows = useMemo(() => rowsOf(entries, isSplit), [entries, isSplit])
  const digits = useMemo(
    () => String(entries.reduce((most, entry) => Math.max(most, entry.old ?? 0, entry.new ?? 0), 10)).length,
    [entries],
  )
  const [[first, last], setRange] = useState([0, 0])
  const onRange = useCallback((from: number, to: number) => setRange([from, to]), [])
  const coloursOf = useColours(path, entries, rows.slice(first, last + 1).flatMap(linesOf))
  const [cursor] = useCursor(LIST)
  const [target, setTarget] = useState<Target>()

  const byLine = Map.groupBy(
    [...sent, ...comments.drafts].filter((comment) => comment.path === path),
    (comment) => {
      if (!isSince || !sent.includes(comment)) return lineFor(entries, comment)
      return comment.side === 'new' ? lineFor(entries, comment, 'old') : undefined
    },
  )

  const focus = (): void => root.current?.querySelector<HTMLElement>('[role=grid]')?.focus()
  const rowOf = (line: Line): number => rows.findIndex((row) => linesOf(row).includes(line))

  function goTo(index: number): void {
    setTarget({ index: Math.max(0, Math.min(rows.length - 1, index)) })
    focus()
  }

  function startComment(line: Line): void {
    const draft = byLine.get(line)?.find((comment) => !sent.includes(comment))
    comments.edit(draft ?? commentOn(path, line))
    setTarget({ index: rowOf(line) })
  }

  function unfold(gap: Gap): void {
    const show = (text: string): void => setUnfolded({ ...unfolded, [gapName(gap)]: linesIn(gap, text) })
    if (gap.blob) attempt(api.reviewedText(taskId, gap.blob).then(show))
    focus()
  }

  function open(row: Row | undefined, side: 0 | -1 = -1): void {
    if (row?.kind === 'gap') unfold(row.gap)
    else if (row) startComment(linesOf(row).at(side)!)
  }

  function toChange(step: 1 | -1): void {
    const index = nextChange(rows, cursor, step)
    if (index === undefined) onPast(step)
    else goTo(index)
  }

  useKeys({
    j: () => goTo(cursor + 1),
    k: () => goTo(cursor - 1),
    n: () => toChange(1),
    p: () => toChange(-1),
    c: () => open(rows[cursor]),
    'shift+c': () => open(rows[cursor], 0),
  })

  const enter = useEffectEvent(() => {
    const index = entered && nextChange(rows, entered > 0 ? -1 : rows.length, entered)
    if (index !== undefined) goTo(index)
    else if (document.activeElement === document.body) focus()
  })
  useEffect(() => enter(), [])

  // The two layouts have other rows, and the user stays at the same line.
  const shown = useRef({ isSplit, rows })
  const follow = useEffectEvent(() => {
    const before = shown.current.rows
    const [line] = [before[cursor >= first && cursor <= last ? cursor : (first + last) >> 1]].flatMap(linesOf)
    if (line && shown.current.isSplit !== isSplit && (cursor >= 0 || first > 0)) setTarget({ index: rowOf(line) })
    shown.current = { isSplit, rows }
  })
  useEffect(() => follow(), [rows])

  const cards = (line?: Line): ReactNode =>
    byLine.has(line) && (
      <div
        key={line?.sign}
        className={`${styles.comments} ${line ? '' : `scroll ${styles.apart}`}`}
        data-side={isSplit && line && line.sign !== '-' ? 'new' : undefined}
      >
        {byLine.get(line)!.map((comment) => (
          <CommentCard key={comment.id} comment={comment} comments={comments} isApart={!line} onLeave={focus} />
        ))}
      </div>
    )

  return (
    <div ref={root} className={styles.diff} style={{ '--digits': digits } as CSSProperties}>
      {cards()}
      {rows.length > 0 && (
        <VirtualList
          name={LIST}
          label={t('review.linesOf', { path })}
          role="grid"
          window={{ start: 0, total: rows.length, items: rows, onRange }}
          rowHeight={ROW_PX}
          target={target}
          rowProps={() => ({})}
          onPick={() => {}}
          onOpen={open}
          render={(row) => (
            // A double click selects a word.
            <div role="gridcell" onDoubleClick={(event) => event.stopPropagation()}>
              <DiffRow row={row} coloursOf={coloursOf} onComment={startComment} onUnfold={unfold} />
              {linesOf(row).map(cards)}
            </div>
          )}
        />
      )}
    </div>
  )
}
