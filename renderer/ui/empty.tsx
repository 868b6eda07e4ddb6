import { FileWarning, type LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import { toProblem } from '#shared/errors.ts'
import { problemText } from '../locales/words.ts'
import styles from './empty.module.css'

interface Props {
  icon: LucideIcon
  title: string
  hint?: ReactNode
  /** The next step. */
  children?: ReactNode
}

/** Says what is missing. */
export function Empty({ icon: Icon, title, hint, children }: Props): ReactNode {
  return (
    <div className={styles.empty}>
      <Icon />
      <h2>{title}</h2>
      {hint && <p className="dim">{hint}</p>}
      {children && <div className={styles.actions}>{children}</div>}
    </div>
  )
}

export function Broken({ error, children }: { error: unknown; children?: ReactNode }): ReactNode {
  const problem = toProblem(error)
  const { message, fix } = problemText(problem)
  const hint = (
    <>
      {fix} <span className="mono">{problem.code}</span>
    </>
  )
  return (
    <Empty icon={FileWarning} title={message} hint={hint}>
      {children}
    </Empty>
  )
}
