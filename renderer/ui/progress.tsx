import type { ReactNode } from 'react'
import styles from './progress.module.css'

/** Without a fraction, it shows only that work is going on. */
export function Progress({
  label,
  fraction,
  children,
}: {
  label: string
  fraction?: number
  children?: ReactNode
}): ReactNode {
  return (
    <span className={styles.progress}>
      <span className="clip">{label}</span>
      <progress aria-label={label} value={fraction} />
      {children}
    </span>
  )
}
