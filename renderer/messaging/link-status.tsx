import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useCall } from '../engine/queries.ts'
import { problemText } from '../locales/words.ts'
import { Dot } from './presence.tsx'

/** The link to DSH in a few words. */
export function LinkStatus(): ReactNode {
  const { t } = useTranslation()
  const { state = 'connecting', problem } = useCall('link', []).data ?? {}
  if (!problem) {
    return (
      <Dot tone={state === 'connected' ? 'ok' : 'benign'} hollow={state !== 'connected'}>
        {t(state === 'connected' ? 'link.connected' : 'link.connecting')}
      </Dot>
    )
  }
  const isOff = problem.reason === 'dsh-unreachable'
  const word = isOff
    ? 'off'
    : problem.reason === 'dsh-signed-out'
      ? 'signIn'
      : problem.reason === 'dsh-other-home'
        ? 'otherHome'
        : 'problem'
  return (
    <span title={Object.values(problemText(problem)).join(' ')}>
      <Dot tone={isOff ? 'benign' : 'unsure'} hollow={isOff}>
        {t(`link.${word}`)}
      </Dot>
    </span>
  )
}
