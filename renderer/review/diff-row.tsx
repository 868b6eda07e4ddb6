import { UnfoldVertical } from 'lucide-react'
import { memo, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { Token } from '../text/tokens.ts'
import { LongText } from '../text/lines.tsx'
import styles from './diff.module.css'
import type { Gap, Line } from './patch.ts'
import { piecesOf } from './pieces.ts'
import type { Row } from './rows.ts'

interface Props {
  row: Row
  coloursOf: (line: Line) => Token[] | undefined
  onComment: (line: Line) => void
  onUnfold: (gap: Gap) => void
}

export function DiffRow({ row, coloursOf, onComment, onUnfold }: Props): ReactNode {
  const { t } = useTranslation()
  if (row.kind === 'gap') {
    const { count, heading, blob } = row.gap
    return (
      <button className={styles.gap} tabIndex={-1} disabled={!blob} onClick={() => onUnfold(row.gap)}>
        {blob && <UnfoldVertical />}
        <span>{count === undefined ? t('review.rest') : t('review.unchanged', { count })}</span>
        <span className="mono clip">{heading}</span>
      </button>
    )
  }
  const draw = (line: Line | undefined, other: Line | undefined, sides: ('old' | 'new')[]): ReactNode =>
    line ? (
      <div className={styles.line} data-sign={line.sign}>
        <button
          className={styles.numbers}
          tabIndex={-1}
          title={t(line.new === undefined ? 'review.commentOnRemoved' : 'review.commentOn', {
            line: line.new ?? line.old,
          })}
          onClick={() => onComment(line)}
        >
          {sides.map((side) => (
            <span key={side}>{line[side]}</span>
          ))}
        </button>
        <span className={styles.sign}>{line.sign}</span>
        <Text line={line} other={other} tokens={coloursOf(line)} />
      </div>
    ) : (
      <div className={styles.absent} />
    )
  return (
    <div className={`mono ${styles.lines}`}>
      {row.kind === 'line' && draw(row.line, row.other, ['old', 'new'])}
      {row.kind === 'pair' && draw(row.left, row.right, ['old'])}
      {row.kind === 'pair' && draw(row.right, row.left, ['new'])}
    </div>
  )
}

const Text = memo(function LineText({
  line,
  other,
  tokens,
}: {
  line: Line
  other?: Line
  tokens?: Token[]
}): ReactNode {
  const { t } = useTranslation()
  return (
    <span className={`selectable ${styles.text}`}>
      {piecesOf(line, other, tokens).map(({ token: [text, light, dark], isChanged }, at) => (
        <span
          key={at}
          data-changed={isChanged || undefined}
          style={light ? { color: `light-dark(${light}, ${dark})` } : undefined}
        >
          <LongText text={text} />
        </span>
      ))}
      {line.isUnended && line.sign !== ' ' && <span className={styles.unended}>{t('review.unended')}</span>}
    </span>
  )
})
