import { useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { TextRow } from '#shared/rows.ts'
import type { LedgerRow, Overview } from '#shared/session.ts'
import { Footnote, RowContent, Sender } from '../ledger/row-view.tsx'
import { EditButton } from '../messaging/edit-prompt.tsx'
import { LongText } from '../text/lines.tsx'
import { Markdown } from '../text/markdown.tsx'
import { useViewing } from '../window/viewing.ts'
import styles from './conversation.module.css'
import { Pictures, useImagesOf } from './pictures.tsx'

/** More than about a screenful. */
const LONG_PROMPT = { chars: 1500, lines: 16 }

/** A row that shows while the steps are folded. */
export function Said({ row, overview }: { row: LedgerRow; overview: Overview }): ReactNode {
  if (row.kind === 'prompt') return <Prompt row={row} overview={overview} />
  if (row.kind === 'context') {
    return (
      <p className={`selectable ${styles.told}`} data-logged>
        {row.preview}
      </p>
    )
  }
  if (row.kind !== 'answer' && row.kind !== 'report')
    return <RowContent row={row} isLastCut={row.id === overview.ownFrom - 1} />
  return (
    <div className={row.kind === 'answer' ? styles.answer : styles.report}>
      <Sender row={row} />
      <Markdown text={row.body ?? ''} />
      <Footnote row={row} />
    </div>
  )
}

function Prompt({ row, overview: { liveId, kind } }: { row: TextRow & LedgerRow; overview: Overview }): ReactNode {
  const { t } = useTranslation()
  const { find, terms, rowId } = useViewing()
  const images = useImagesOf(row)
  const unshown = Math.max(0, (row.attachments ?? 0) - images.length)
  const [isWanted, setWanted] = useState(false)
  const text = row.body?.trim() ?? ''
  const isLong = text.length > LONG_PROMPT.chars || text.split('\n', LONG_PROMPT.lines + 1).length > LONG_PROMPT.lines
  // What was looked for may be in the part that is out of sight.
  const isFound = rowId === row.id && (find !== '' || terms.length > 0)
  const isOwn = (kind === 'session' || kind === 'fork') && row.from === undefined && !row.frame && !row.branch
  return (
    <div className={styles.prompt}>
      {isOwn && liveId !== undefined && (
        <span className={styles.edit}>
          <EditButton sessionId={liveId} rowId={row.id} />
        </span>
      )}
      <Sender row={row} />
      {images.length > 0 && <Pictures images={images} />}
      <p className="selectable" data-logged data-cut={(isLong && !isWanted && !isFound) || undefined}>
        <LongText text={text} />
      </p>
      {isLong && !isFound && (
        <button className="link" aria-expanded={isWanted} onClick={() => setWanted(!isWanted)}>
          {t(isWanted ? 'conversation.showLess' : 'conversation.showAll')}
        </button>
      )}
      <Footnote row={{ ...row, attachments: unshown || undefined }} />
    </div>
  )
}
