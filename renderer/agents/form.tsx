import type { ReactNode } from 'react'
import styles from './form.module.css'

/** A control under its caption. The control carries the same words as its own label. */
export function Field({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <div className={styles.field}>
      <span className="dim" aria-hidden>
        {label}
      </span>
      <div>{children}</div>
    </div>
  )
}
