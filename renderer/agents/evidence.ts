import { useEffect, useState } from 'react'
import type { AgentRow } from '#shared/agents.ts'
import { hasVerdict, type CheckView, type Standing } from '#shared/attempts.ts'
import { isStanding, type Concern } from '#shared/concerns.ts'
import { toProblem } from '#shared/errors.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'

/** What is known of a task's work besides its agent's word. */

export type CheckState = CheckView['status'] | 'stale' | 'comparing'

export interface Evidence extends Standing {
  /** A verdict is not given until the files have been compared with those that were checked. */
  checkState?: CheckState
}

/** Joins the record, which is always the latest, with the last look at the files, which may be about an earlier run. */
export function evidenceOf({ check, group }: AgentRow, standing: Standing | undefined): Evidence {
  const merge = group === 'working' ? undefined : standing?.merge
  if (check?.stale) return { check, checkState: 'stale', merge }
  if (!hasVerdict(check)) return { check, checkState: check?.status, merge }
  const looked = standing?.check
  if (looked?.startedAt !== check!.startedAt || !hasVerdict(looked)) return { check, checkState: 'comparing', merge }
  return { ...standing, merge, checkState: looked!.stale ? 'stale' : looked!.status }
}

export function useEvidence(agent: AgentRow): Evidence {
  const { id, group, check, from, worktree } = agent
  const hasMerge = from !== undefined && worktree === 'present' && group !== 'working'
  const { data, error } = useCall('standing', hasMerge || hasVerdict(check) ? [id] : undefined)
  // The last answer outlives a look that fails, and vouches for nothing then.
  const failed = error && { check: check && { ...check, stale: { paths: [] } }, problem: toProblem(error) }
  return evidenceOf(agent, failed ?? data)
}

/** Asking for it also fetches what a transcript on another machine has gained. */
export function useTranscriptKey({ id, status, group }: AgentRow): string | undefined {
  const [found, setFound] = useState<{ id: string; key: string }>()
  useEffect(() => {
    let isWanted = true
    // The Transcript tab says why one cannot be read.
    if (group !== 'foreign')
      api.transcriptKey(id).then(
        (key) => isWanted && setFound({ id, key }),
        () => {},
      )
    return () => void (isWanted = false)
  }, [id, status, group])
  return found?.id === id ? found.key : undefined
}

/** Those that stand. A broken cache is no doubt about the result. */
export function useDoubts(agent: AgentRow): Concern[] {
  const key = useTranscriptKey(agent)
  const concerns = useCall('concerns', key === undefined ? undefined : [key]).data?.concerns ?? []
  return concerns.filter((concern) => isStanding(concern) && concern.kind !== 'cache-break')
}
