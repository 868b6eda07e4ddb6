import type { ReactNode } from 'react'
import styles from './inspector.module.css'

export function Part({
  label,
  action,
  children,
}: {
  label: string
  action?: ReactNode
  children: ReactNode
}): ReactNode {
  return (
    <section className={styles.part} aria-label={label}>
      <header>
        <h3 className="caption">{label}</h3>
        {action}
      </header>
      {children}
    </section>
  )
}
