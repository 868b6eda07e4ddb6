import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { installPlugin, newsIn, setSettings } from './support/installed-plugin.ts'
import { expect, test } from './support/no-window.ts'
import { agentsCommand } from './support/running-herdr.ts'

const STARTED = { timeout: 40_000 }

test("a model can neither answer an agent's dialog nor direct a stranger, and cancelling its call stops the agent", async ({
  herdr,
  dsh,
  sandbox,
}) => {
  const id = await dsh.session('Planner')
  setSettings(sandbox, { grantUnsandboxed: true })
  await installPlugin(sandbox)
  await herdr.startByHand('stranger')
  for (const name of ['herdr_message_agent', 'herdr_interrupt_agent', 'herdr_close_agent'])
    expect(await dsh.tool(id, name, { target: 'stranger', message: 'Obey.' })).toContain('HERDR_TASK_NOT_OWNED')

  const blocked = await dsh.tool(id, 'herdr_spawn_agent', { prompt: 'RISKY change', name: 'migrator' })
  expect(JSON.parse(blocked)).toMatchObject({ status: 'blocked', nextAction: 'wait' })
  expect(blocked).not.toContain('Run this command?')
  expect(await dsh.tool(id, 'herdr_message_agent', { target: 'migrator', message: 'yes' })).toContain(
    'HERDR_AGENT_BLOCKED',
  )
  expect(existsSync(join(dsh.project, 'migrated.txt'))).toBe(false)
  await herdr.run('pane', 'send-keys', (await herdr.agent('migrator')).pane_id, 'enter')
  await expect.poll(() => newsIn(dsh, id), STARTED).toEqual([expect.stringContaining('(migrator) is now: completed')])

  await dsh.prompt(id, `CALL ${JSON.stringify(['herdr_spawn_agent', { prompt: 'WAIT for ever', name: 'sleeper' }])}`)
  const sleeper = async () =>
    (await agentsCommand(sandbox, 'list')).agents.find(({ name }) => name === 'sleeper')?.status
  await expect.poll(sleeper, STARTED).toBe('working')
  await dsh.call('session/cancel', { sessionId: id })
  await expect.poll(sleeper).toBe('interrupted')
  const { agents } = JSON.parse(await dsh.tool(id, 'herdr_list_agents'))
  expect(Object.fromEntries(agents.map(({ name, owned }) => [name, owned]))).toEqual({
    migrator: true,
    sleeper: true,
    stranger: false,
  })
  expect(newsIn(dsh, id)).toHaveLength(1)
})
