import { expect, test } from 'vitest'
import { AppError, problem } from '#shared/errors.ts'
import { fleetSetUp } from '#testing/fleet.ts'
import { fleetView } from './fleet-view.ts'
import { reconcile } from './reconcile.ts'

const canResume = async (fleet) =>
  fleetView(await fleet.state.tasks(), await reconcile(fleet), 1, []).agents[0].canResume

test('Resume is offered for a pane that is seen to be gone, and not for one that cannot be seen', async () => {
  const { fleet, herdr, record } = fleetSetUp()
  await record()
  expect(await canResume(fleet)).toBe(true)
  herdr.snapshot = () => Promise.reject(new AppError(problem('herdr-timeout')))
  expect(await canResume(fleet)).toBe(false)
})

test('nor is it while the pane is in another herdr', async () => {
  const { fleet, record } = fleetSetUp()
  await fleet.state.patch(await record(), { server: '/other.sock' })
  const other = fleetSetUp()
  fleet.at = () => Object.assign(other.fleet, { otherServerOf: () => undefined })
  expect(await canResume(fleet)).toBe(true)
  other.start({ name: 'one' })
  expect(await canResume(fleet)).toBe(false)
})

test("a machine that cannot be reached is reported in ssh's words", () => {
  const byMachine = new Map([['box', problem('herdr-garbled', { detail: 'ssh: Connection refused' })]])
  expect(fleetView([], byMachine, 1, []).problems).toMatchObject([
    { message: 'The machine box cannot be reached: ssh: Connection refused' },
  ])
})
