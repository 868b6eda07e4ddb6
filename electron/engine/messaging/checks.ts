import { AppError } from '#shared/errors.ts'
import type { Check } from '#shared/messaging.ts'
import { check } from '../check.ts'
import type { MessengerParts } from './messenger.ts'

export async function messagingChecks({ connection, store }: MessengerParts): Promise<Check[]> {
  await connection.require().catch(() => {})
  connection.checkHome()
  const { state, origin, protocol, source, problem } = connection.link
  const complain = (): never => {
    throw new AppError(problem!)
  }
  // The app is of use without a running DSH, so that is a failure only if the user has said where one is.
  const isOptional = source === 'default' && problem?.reason === 'dsh-unreachable'
  const isUp = state === 'connected'
  return Promise.all([
    check('messages', () => store.unsettled() && store.path),
    check('connection', () => (isUp ? `${origin} (${protocol})` : complain()), isOptional ? 'warn' : 'fail'),
    ...(isUp ? [check('same-home', () => (problem ? complain() : origin))] : []),
  ])
}
