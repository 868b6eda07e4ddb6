import type { ReactNode } from 'react'
import styles from './checkbox.module.css'

export function Checkbox({
  value,
  onChange,
  children,
}: {
  value: boolean
  onChange: (value: boolean) => void
  children: ReactNode
}): ReactNode {
  return (
    <label className={styles.checkbox}>
      <input type="checkbox" checked={value} onChange={({ target }) => onChange(target.checked)} />
      {children}
    </label>
  )
}
