import { writeFileSync } from 'node:fs'
import { setTimeout } from 'node:timers/promises'
import { expect, test, vi } from 'vitest'
import { fleetSetUp, hurryClock, piScreen } from '#testing/fleet.ts'
import { PiBuilder } from '#testing/pi-builder.ts'
import { problemOf } from '#testing/reading.ts'
import { interrupt, message } from './actions.ts'
import { readDialog, sendKeys } from './dialog.ts'
import { latestReceipt } from './receipts.ts'
import { settled } from './reconcile.ts'
import { spawn } from './spawn.ts'
import { taskDetail } from './task-detail.ts'
import { statusOf } from './task.ts'

const DIALOG = piScreen(' Run this command?\n → Yes\n   No')

async function atWork() {
  const parts = fleetSetUp()
  const task = await parts.record({ status: 'working', round: { transcriptBytes: 0 } })
  const agent = parts.start({ name: 'one', agent_status: 'working', agent_session: task.session })
  parts.herdr.sendKeys = vi.fn(async () => {})
  return { ...parts, task, agent }
}

test('a task waits behind a draft, says so, and is sent once that is cleared', async () => {
  const { box, fleet, herdr, prompts } = fleetSetUp()
  herdr.screen = async () => piScreen('half a thought')
  const { task, started } = await spawn(fleet, { prompt: 'Go.', cwd: box.root })
  await started
  expect([(await settled(fleet, task.taskId, 0)).state, prompts]).toEqual([{ phase: 'unsent', obstacle: 'draft' }, []])
  herdr.screen = async () => piScreen('')
  await settled(fleet, task.taskId, 0)
  expect(prompts).toEqual([expect.stringContaining('Go.')])
})

test('a dialog that comes up between the text and its Enter is not answered', async () => {
  const { fleet, herdr, task } = await atWork()
  hurryClock()
  herdr.typePasted = async () => (herdr.screen = async () => DIALOG)
  expect(await message(fleet, task, { text: 'Also this.' })).toMatchObject({ receipt: 'unconfirmed' })
  expect(herdr.sendKeys).not.toHaveBeenCalled()
  expect((await taskDetail(fleet, await fleet.task('t1'))).messages).toMatchObject([{ type: 'UNCONFIRMED' }])
})

test('an agent that does not stop is not called interrupted', async () => {
  const { fleet, task } = await atWork()
  hurryClock()
  expect(await problemOf(interrupt(fleet, task))).toMatchObject({ reason: 'not-stopped' })
  expect((await fleet.task('t1')).state.phase).toBe('working')
})

test("an interrupt leaves the user's own queued message in the editor", async () => {
  const { fleet, herdr, task, agent } = await atWork()
  herdr.screen = async () => ` Steering: mine\n ↳ Alt+Up to edit\n\n${piScreen('')}`
  herdr.sendKeys.mockImplementation(async () => {
    agent.agent_status = 'idle'
    herdr.screen = async () => piScreen('mine')
  })
  expect(await interrupt(fleet, task)).toMatchObject({ interrupted: true })
  expect(herdr.sendKeys.mock.calls).toEqual([['p0', ['esc']]])
})

test.each([
  ['answers', (fleet, task, stamp) => sendKeys(fleet, task, ['esc'], stamp)],
  ['interrupts', (fleet, task) => interrupt(fleet, task)],
])('of two %s at once, only one presses a key', async (_name, press) => {
  const { fleet, herdr, task, agent } = await atWork()
  herdr.screen = async () => DIALOG
  herdr.sendKeys.mockImplementation(async () => {
    await setTimeout(200)
    agent.agent_status = 'idle'
    herdr.screen = async () => piScreen('')
  })
  const { stamp } = await readDialog(fleet, task)
  await Promise.allSettled([1, 2].map(() => press(fleet, task, stamp)))
  expect(herdr.sendKeys.mock.calls).toEqual([['p0', ['esc']]])
})

test('a prompt waits for a key that is on its way, and looks again', async () => {
  const { fleet, herdr, task, prompts } = await atWork()
  const pressing = Promise.withResolvers()
  herdr.sendKeys.mockImplementation(async () => {
    pressing.resolve()
    await setTimeout(300)
    herdr.screen = async () => DIALOG
  })
  const keys = sendKeys(fleet, task, ['tab'], (await readDialog(fleet, task)).stamp)
  await pressing.promise
  expect(await problemOf(message(fleet, task, { text: 'Also this.' }))).toMatchObject({ reason: 'agent-blocked' })
  await keys
  expect(prompts).toEqual([])
})

test('an interrupted task is not completed by a dialog that comes and goes, but by a new prompt', async () => {
  const { fleet, herdr, task, agent } = await atWork()
  const log = new PiBuilder().prompt('[DSH-HERDR TASK t1]').answer('A last word')
  const after = async (status) => {
    writeFileSync(task.session.value, log.text())
    Object.assign(agent, { agent_status: status, state_change_seq: agent.state_change_seq + 1 })
    return statusOf(await settled(fleet, 't1', 0))
  }
  herdr.sendKeys.mockImplementation(async () => {
    writeFileSync(task.session.value, log.text())
    agent.agent_status = 'idle'
  })
  await interrupt(fleet, task)
  expect([await after('blocked'), await after('idle')]).toEqual(['blocked', 'interrupted'])
  log.prompt('Go on').answer('Done')
  expect(await after('idle')).toBe('completed')
})

test('a follow-up that the agent never read is said to be not sent', async () => {
  const { fleet, herdr, task, agent } = await atWork()
  herdr.typePasted = async () =>
    (herdr.screen = async () => ` Steering: <agent-m\n ↳ Alt+Up to edit\n\n${piScreen('x')}`)
  const sent = await message(fleet, task, { text: 'Also this.' })
  expect([sent.receipt, await latestReceipt(fleet, task, sent)]).toEqual(['queued', 'queued'])
  herdr.sendKeys.mockImplementation(async () => (agent.agent_status = 'idle'))
  await interrupt(fleet, task)
  expect(await latestReceipt(fleet, task, sent)).toBe('unsent')
})

test.each([
  ['**BLOCKED:** Which currency?', 'blocked'],
  ['FAILED: There is no such test.', 'failed'],
  ['It was BLOCKED: no longer.', 'completed'],
])('an answer that begins "%s" leaves the task %s', async (answer, status) => {
  const { fleet, task, agent } = await atWork()
  writeFileSync(task.session.value, new PiBuilder().prompt('[DSH-HERDR TASK t1]').answer(answer).text())
  agent.agent_status = 'idle'
  expect(statusOf(await settled(fleet, 't1', 0))).toBe(status)
})

test('a tool types into a screen that cannot be checked only once the user has approved', async () => {
  const { record, start, call, prompts } = fleetSetUp()
  await record({ kind: 'kimi', sessionPath: undefined })
  start({ name: 'one', agent: 'kimi' })
  const send = (requireApproval) =>
    call('herdr_message_agent', { target: 'one', message: 'Go on.' }, { requireApproval })
  await expect(send((why) => Promise.reject(new Error(why)))).rejects.toThrow('cannot be checked')
  expect(prompts).toEqual([])
  expect(await send(async () => {})).toMatchObject({ delivered: false, receipt: 'typed' })
  expect(prompts).toHaveLength(1)
})
