import { t } from 'i18next'
import type { AgentRow, SpawnRequest, TaskDetail } from '#shared/agents.ts'
import { head } from '#shared/text.ts'

const PART_CHARS = 8000
const FILES = 200

/** What a reviewer needs to know of a task, as plain text. */
export function reviewSummary({ name, folder, branch, baseline, status }: AgentRow, detail: TaskDetail): string {
  const { objective, answer, result, changes } = detail
  const files = (changes?.files ?? [])
    .slice(0, FILES)
    .map(({ path, from, added, removed, dirtyAtStart, changedLater }) => {
      const doubt = dirtyAtStart ? t('agents.diff.dirty') : changedLater && t('agents.diff.later')
      return `${from === undefined ? '' : `${from} → `}${path} +${added} -${removed}${doubt ? ` (${doubt})` : ''}`
    })
  const parts = [
    [t('agents.tabs.task'), `${name} (${t(`agents.statuses.${status}`)})`],
    [t('agents.task.folder'), [folder, branch && t('agents.task.branch', { branch })].filter(Boolean).join('\n')],
    [t('agents.result.baseline'), baseline],
    [t('agents.task.objective'), objective],
    [t('agents.task.changes'), files.join('\n')],
    [t('agents.result.tests'), result?.isEarlier ? undefined : result?.meta.tests],
    [t('agents.tabs.result'), answer?.text],
  ]
  const cut = (text: string): string => (text.length > PART_CHARS ? `${head(text, PART_CHARS)}…` : text)
  return parts.flatMap(([label, text]) => (text ? `${label}:\n${cut(text)}` : [])).join('\n\n')
}

export function reviewRequest(agent: AgentRow, detail: TaskDetail): Partial<SpawnRequest> {
  const prompt = `${t('agents.result.reviewPrompt')}\n\n${reviewSummary(agent, detail)}`
  return { role: 'reviewer', cwd: agent.folder, machine: agent.machine, prompt }
}
