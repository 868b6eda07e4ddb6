import type { ReactNode } from 'react'
import type { AgentRow } from '#shared/agents.ts'
import { useCall } from '../engine/queries.ts'
import { Markdown } from '../text/markdown.tsx'
import { CheckWord, Measures, useWarnings } from './evidence-words.tsx'
import { useEvidence } from './evidence.ts'
import styles from './pane-grid.module.css'

/** Stands in a tile for the terminal of a task that is completed: the evidence, and then the agent's own word. */
export function PaneResult({ agent }: { agent: AgentRow }): ReactNode {
  const evidence = useEvidence(agent)
  const warnings = useWarnings(agent, evidence)
  const answer = useCall('task', [agent.id]).data?.answer
  return (
    <div className={`scroll ${styles.result}`} tabIndex={0}>
      <div>
        <p>
          <CheckWord evidence={evidence} /> <Measures agent={agent} evidence={evidence} />
        </p>
        {evidence.checkState === 'failed' && (
          <p className="mono selectable" data-tone="failed">
            {evidence.check?.line}
          </p>
        )}
        {[...new Set(warnings)].map((warning) => (
          <p key={warning} data-tone="unsure">
            {warning}
          </p>
        ))}
      </div>
      <Markdown text={(answer?.source === 'pane' ? undefined : answer?.text) ?? agent.summary ?? ''} />
    </div>
  )
}
