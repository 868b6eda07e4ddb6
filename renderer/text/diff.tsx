import type { ReactNode } from 'react'
import type { DiffLine } from '#shared/session.ts'
import styles from './diff.module.css'
import { Lines } from './lines.tsx'

export function Diff({ path, lines }: { path: ReactNode; lines: DiffLine[] }): ReactNode {
  return (
    <div className={`mono selectable ${styles.diff}`} data-logged>
      <p>{path}</p>
      <Lines
        lines={lines}
        plain={({ text }) => text}
        draw={({ sign, text }, index) => (
          <div key={index} data-sign={sign}>
            <span>{sign === 'gap' ? '⋯' : sign}</span>
            <span>{text}</span>
          </div>
        )}
      />
    </div>
  )
}
