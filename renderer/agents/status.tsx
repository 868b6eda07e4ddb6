import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { AgentRow, TaskStatus } from '#shared/agents.ts'
import { problemLine } from '../locales/words.ts'
import { Dot } from '../messaging/presence.tsx'
import { useFleet } from './store.ts'

const TONES: Record<TaskStatus, string> = {
  queued: 'benign',
  starting: 'busy',
  working: 'busy',
  running: 'busy',
  blocked: 'unsure',
  completed: 'ok',
  failed: 'failed',
  gone: 'failed',
  interrupted: 'unsure',
  'cut-off': 'failed',
  stopped: 'unsure',
  closed: 'benign',
  idle: 'benign',
}

export function AgentStatus({ agent: { status, group, waitsFor, setUp, landed } }: { agent: AgentRow }): ReactNode {
  const { t } = useTranslation()
  if (landed?.isLastRound && (group === 'finished' || group === 'closed'))
    return <span data-tone="ok">{t('landing.status')}</span>
  const word =
    setUp?.status === 'running'
      ? t('attempts.run.settingUp')
      : t(`agents.statuses.${waitsFor === 'unconfirmed' || waitsFor === 'suspended' ? waitsFor : status}`)
  return group === 'needs-you' || group === 'working' ? (
    <Dot tone={TONES[status]} hollow={status === 'queued'}>
      {word}
    </Dot>
  ) : (
    <span data-tone={TONES[status]}>{word}</span>
  )
}

export function LineCounts({ added, removed }: { added: number; removed: number }): ReactNode {
  return (
    <span data-numeric>
      {added > 0 && <span data-tone="ok"> +{added}</span>}
      {removed > 0 && <span data-tone="failed"> −{removed}</span>}
    </span>
  )
}

export function ChangeCounts({ agent: { changes } }: { agent: AgentRow }): ReactNode {
  const { t } = useTranslation()
  return (
    changes &&
    changes.files > 0 && (
      <>
        {t('agents.files', { count: changes.files })}
        <LineCounts {...changes} />
      </>
    )
  )
}

export function HerdrStatus(): ReactNode {
  const { t } = useTranslation()
  const herdr = useFleet()?.herdr
  if (!herdr) return t('agents.herdr.looking')
  if ('version' in herdr) return <Dot tone="ok">{t('agents.herdr.version', herdr)}</Dot>
  const isOff = herdr.problem.code === 'HERDR_UNAVAILABLE'
  return (
    <span title={problemLine(herdr.problem)}>
      <Dot tone={isOff ? 'benign' : 'unsure'} hollow={isOff}>
        {t(isOff ? 'agents.herdr.off' : 'agents.herdr.problem')}
      </Dot>
    </span>
  )
}

/** Why its last round or its start failed, in the user's language where the words are ours. */
export function errorText({ problem, error }: AgentRow): string | undefined {
  return problem ? problemLine(problem) : error
}
