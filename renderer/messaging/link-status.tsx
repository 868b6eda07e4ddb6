import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useCall } from '../engine/queries.ts'
import { problemLine } from '../locales/words.ts'
import { Dot } from './presence.tsx'

const WORDS = {
  'dsh-unreachable': 'off',
  'dsh-stalled': 'stalled',
  'dsh-signed-out': 'signIn',
  'dsh-other-home': 'otherHome',
} as const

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
  const word = WORDS[problem.reason as keyof typeof WORDS] ?? 'problem'
  const isOff = word === 'off'
  return (
    <span title={problemLine(problem)}>
      <Dot tone={isOff ? 'benign' : 'unsure'} hollow={isOff}>
        {t(`link.${word}`)}
      </Dot>
    </span>
  )
}
