import { MessageSquare } from 'lucide-react'
import { useMemo, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { LineComment } from '#shared/review.ts'
import { LineCounts } from '../agents/status.tsx'
import { VirtualList } from '../ui/virtual-list.tsx'
import type { Group, Listed } from './files.ts'
import styles from './review.module.css'

interface Props {
  files: Listed[]
  selected: Listed | undefined
  comments: LineComment[]
  onPick: (path: string) => void
}

export function FileList({ files, selected, comments, onPick }: Props): ReactNode {
  const { t } = useTranslation()
  const items = files.flatMap((file, at): (Listed | Group)[] =>
    file.group === files[at - 1]?.group ? [file] : [file.group, file],
  )
  const index = selected ? items.indexOf(selected) : -1
  const target = useMemo(() => (index < 0 ? undefined : { index }), [index])
  const byPath = Map.groupBy(comments, ({ path }) => path)
  return (
    <VirtualList
      name="files"
      label={t('review.files')}
      role="tree"
      window={{ start: 0, total: items.length, items }}
      rowHeight={32}
      target={target}
      idOf={(item) => (typeof item === 'string' ? item : `${item.group} ${item.path}`)}
      rowProps={(item) =>
        typeof item === 'string' ? { 'aria-level': 1 } : { 'aria-level': 2, 'aria-selected': item === selected }
      }
      onPick={(item) => typeof item !== 'string' && onPick(item.path)}
      render={(item) =>
        typeof item === 'string' ? (
          <div className={`caption ${styles.group}`}>{t(`review.groups.${item}`)}</div>
        ) : (
          <FileRow listed={item} count={byPath.get(item.path)?.length ?? 0} />
        )
      }
    />
  )
}

function FileRow({ listed: { path, file }, count }: { listed: Listed; count: number }): ReactNode {
  const { t } = useTranslation()
  const cut = path.lastIndexOf('/', path.length - 2) + 1
  return (
    <div className={styles.file} title={path}>
      <span className={`mono ${styles.path}`} data-change={file?.change}>
        <span className="dim clip">{path.slice(0, cut)}</span>
        <span className="clip">{path.slice(cut)}</span>
      </span>
      {count > 0 && (
        <span className={styles.count} role="img" aria-label={t('review.comments', { count })}>
          <MessageSquare />
          {count}
        </span>
      )}
      {file && <LineCounts {...file} />}
    </div>
  )
}
