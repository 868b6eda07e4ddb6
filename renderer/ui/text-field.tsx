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

export function LinesField({ label, ...props }: ComponentProps<'textarea'> & { label: string }): ReactNode {
  return <textarea className={`mono ${styles.lines}`} aria-label={label} spellCheck={false} {...props} />
}

/** The entries of a `LinesField`. */
export function linesOf(text: string): string[] {
  return text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean)
}
