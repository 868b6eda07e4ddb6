import { t } from 'i18next'
import type { Afterwards, UsersDsh } from '#shared/health.ts'
import { lastPart } from '../locales/format.ts'

/** A session without a title is told from the others by its folder. */
export function nameOf(title: string | undefined, path: string): string {
  return title ?? (lastPart(path).startsWith('session.') ? path.split(/[/\\]/).slice(-2).join('/') : lastPart(path))
}

export function judgedByText({ dsh, knownBy }: UsersDsh): string {
  return t(`health.judgedBy.${knownBy ?? 'unknown'}`, { dsh: t(`verdict.dsh.${dsh ?? 'current'}`) })
}

export function afterwardsText({ state, detail }: Afterwards): string {
  return t(`health.afterwards.${state}`) + (detail === undefined ? '' : ` ${t('health.dshSaid', { detail })}`)
}

export function afterwardsTone({ state }: Afterwards): string | undefined {
  return state === 'restart' || state === 'refused' ? 'unsure' : undefined
}
