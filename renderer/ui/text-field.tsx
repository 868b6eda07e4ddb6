import { Search } from 'lucide-react'
import type { ComponentProps, ReactNode } from 'react'
import styles from './controls.module.css'

interface Props extends Omit<ComponentProps<'input'>, 'onChange'> {
  label: string
  onChange?: (text: string) => void
}

export function TextField({ label, onChange, children, ...props }: Props): ReactNode {
  return (
    <label className={styles.field}>
      {props.type === 'search' && <Search />}
      <input
        aria-label={label}
        placeholder={label}
        maxLength={1000}
        onChange={({ target }) => onChange?.(target.value)}
        {...props}
      />
      {children}
    </label>
  )
}
