import type { ReactNode } from 'react'
import styles from './bar.module.css'

/** A row of controls above a list. What is in `end` stands at its far side. */
export function Bar({ title, end, children }: { title?: string; end?: ReactNode; children?: ReactNode }): ReactNode {
  return (
    <div className={styles.bar}>
      {title && <h1>{title}</h1>}
      {children}
      {end && <div className={styles.end}>{end}</div>}
    </div>
  )
}
