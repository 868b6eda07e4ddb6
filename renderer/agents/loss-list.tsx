import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { byteSize } from '#shared/text.ts'
import { discardsWork, type LostPath, type WorktreeLoss } from '#shared/worktrees.ts'
import { joined } from '../locales/format.ts'
import styles from './loss-list.module.css'

/** What removing a worktree loses, and the commits that it leaves unmerged. */
export function LossList({ loss }: { loss: WorktreeLoss }): ReactNode {
  const { t, i18n } = useTranslation()
  const { paths, pathCount, commits, commitCount, unfinished } = loss
  const sizeOf = ({ kind, bytes, isLarger }: LostPath): string | undefined => {
    const size = byteSize(bytes, i18n.language)
    return kind === 'deleted' ? undefined : isLarger ? t('agents.loss.over', { size }) : size
  }
  const more = (count: number): ReactNode => count > 0 && <li className="dim">{t('agents.loss.more', { count })}</li>
  return (
    <div className={`selectable ${styles.loss}`} tabIndex={0}>
      {discardsWork(loss) && (
        <section aria-label={t('agents.loss.lost')}>
          <h3 data-tone="failed">{t('agents.loss.lost')}</h3>
          <ul>
            {unfinished && <li>{t('agents.loss.unfinished', { command: unfinished })}</li>}
            {paths.map((lost) => (
              <li key={lost.path}>
                <span className="mono">{lost.path}</span>
                <span className="dim">{joined(t(`agents.loss.kinds.${lost.kind}`), sizeOf(lost))}</span>
              </li>
            ))}
            {more(pathCount - paths.length)}
          </ul>
        </section>
      )}
      {commitCount > 0 && (
        <section aria-label={t('agents.loss.kept')}>
          <h3>{t('agents.loss.kept')}</h3>
          <ul>
            {commits.map(({ id, subject, isDetached }) => (
              <li key={id}>
                <span>
                  <span className="mono dim">{id}</span> {subject}
                </span>
                {isDetached && <span className="dim">{t('agents.loss.detached')}</span>}
              </li>
            ))}
            {more(commitCount - commits.length)}
          </ul>
        </section>
      )}
    </div>
  )
}
