import type { ReactNode } from 'react'
import { withStop, type Problem } from '#shared/errors.ts'
import { problemText } from '../locales/words.ts'

/** Why something was refused, in the place where it was tried. */
export function Refusal({ problem }: { problem: Problem }): ReactNode {
  const { message, fix } = problemText(problem)
  return (
    <p role="alert" className="selectable">
      <span data-tone="failed">{withStop(message)}</span> {fix} <span className="mono dim">{problem.code}</span>
    </p>
  )
}
