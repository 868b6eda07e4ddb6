import { Fragment, type ReactNode } from 'react'
import { percent } from '../locales/format.ts'
import styles from './shares.module.css'

export interface Share {
  label: string
  value: number
  /** A CSS colour. */
  colour: string
}

/** The parts of a whole, as one bar and as a list that names its colours. */
export function Shares({ shares, format }: { shares: Share[]; format: (value: number) => string }): ReactNode {
  const shown = shares.filter(({ value }) => value > 0)
  const whole = shown.reduce((sum, { value }) => sum + value, 0)
  return (
    <>
      <div className={styles.bar} aria-hidden>
        {shown.map(({ label, value, colour }) => (
          <span key={label} title={label} style={{ flexGrow: value, background: colour }} />
        ))}
      </div>
      <dl className={styles.legend}>
        {shown.map(({ label, value, colour }) => (
          <Fragment key={label}>
            <dt>
              <span style={{ background: colour }} />
              {label}
            </dt>
            <dd className="dim" data-numeric>
              {percent(value, whole)}
            </dd>
            <dd data-numeric>{format(value)}</dd>
          </Fragment>
        ))}
      </dl>
    </>
  )
}
