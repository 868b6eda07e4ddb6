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

export function Suggestions({ id, values }: { id: string; values: string[] }): ReactNode {
  return (
    <datalist id={id}>
      {values.map((value) => (
        <option key={value} value={value} />
      ))}
    </datalist>
  )
}

export function asOptions<T extends string>(values: readonly T[]): [T, string][] {
  return values.map((value) => [value, value])
}
