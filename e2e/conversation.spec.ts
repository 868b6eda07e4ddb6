import { bash, LogBuilder } from '#testing/log-builder.ts'
import { pressTwice } from './support/press.ts'
import { expect, test } from './support/running-dsh.ts'

const SMALL = { width: 900, height: 560 }

test('a long answer streams in whole and stays put when it is logged, and the smallest window is half content', async ({
  sharedDsh: dsh,
  launch,
}) => {
  const id = await dsh.session('Essayist')
  const app = await launch({ reads: 'conversation' })
  const { page, conversation, composer } = app
  const more = page.getByRole('button', { name: 'More below' })
  const paragraphs = (from, to) =>
    Array.from({ length: to - from }, (_, at) => `**Point ${from + at}.** ${'The totals are right. '.repeat(9)}\n\n`)
  const dictate = (texts) => texts.forEach((text) => dsh.model.dictation.write(text))
  await app.open('Essayist')
  await app.send('DICTATE an essay.')
  await expect.poll(() => dsh.model.dictation?.writable).toBe(true)
  dictate(paragraphs(0, 50))
  await expect(conversation.getByText('Point 49.')).toBeInViewport()

  // A reader who has scrolled back is left there.
  await conversation.hover()
  await page.mouse.wheel(0, -100_000)
  await expect(conversation.getByText('You said: Hello.')).toBeInViewport()
  dictate(paragraphs(50, 100))
  await expect(conversation.getByText('Point 99.')).toBeAttached()
  await expect(conversation.getByText('You said: Hello.')).toBeInViewport()
  await more.click()
  await expect(conversation.getByText('Point 99.')).toBeInViewport()
  await expect(conversation).toBeFocused()
  dictate(['Shall I go on?'])
  const question = conversation.getByText('Shall I go on?')
  await expect(question).toBeInViewport({ ratio: 1 })
  await expect(more).toBeHidden()
  await expect
    .poll(() => conversation.evaluate((list) => list.scrollHeight - list.scrollTop - list.clientHeight))
    .toBeLessThan(1)
  const before = await question.boundingBox()
  const first = await conversation.getByText('Point 0.').elementHandle()
  dsh.model.dictation.end()
  await expect(conversation.getByRole('button', { name: 'Ask on the side, from turn 2' })).toBeVisible()
  const answer = conversation.getByRole('row').filter({ hasText: 'Point 0.' })
  await expect(answer).toHaveAttribute('aria-selected', 'false')
  expect((await answer.textContent()).length).toBeGreaterThan(20_000)
  expect(await first.evaluate((element) => element.isConnected)).toBe(true)
  await expect.poll(() => question.boundingBox()).toEqual(before)

  await page.keyboard.press('Control+f')
  await page.keyboard.type('Point 30.')
  await expect(conversation.getByText('Point 30.')).toBeInViewport()
  await page.keyboard.press('Escape')
  await page.setViewportSize(SMALL)
  await app.send('One more.')
  await expect(conversation.getByText('You said: One more.')).toBeInViewport()

  // It keeps to its end when its rows shrink and it loses room within one frame.
  await expect(conversation.getByRole('button', { name: 'Ask on the side, from turn 3' })).toBeVisible()
  const leftPx = await conversation.evaluate(async (list) => {
    list.scrollTop -= 20
    list.style.marginBottom = '100px'
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame)
    const distance = list.scrollHeight - list.scrollTop - list.clientHeight
    list.style.marginBottom = ''
    return distance
  })
  expect(leftPx).toBeLessThan(1)

  await dsh.tool(id, 'todo_write', { todos: [{ content: 'Pick a currency', status: 'in_progress' }] })
  await dsh.prompt(id, 'ASK me.')
  await expect(composer.getByText('Which currency?')).toBeVisible()
  await composer.getByRole('textbox', { name: 'Message this session' }).fill('A long draft.\n'.repeat(40))
  expect((await conversation.boundingBox()).height).toBeGreaterThanOrEqual(SMALL.height / 2)
  for (const part of [
    composer.getByRole('button', { name: 'Send', exact: true }),
    composer.getByText('Which currency?'),
    conversation.getByText('ASK me.'),
  ])
    await expect(part).toBeInViewport({ ratio: 1 })
})

test('steps unfold for the keys, for find and for Back, and the folded panes are remembered', async ({
  sandbox,
  launch,
}) => {
  const log = new LogBuilder({ id: 'session-long' }).title('Long')
  log.turn('Test it.', bash('npm test', 'a needle\n[exit code: 1]'), 'It fails.')
  for (let turn = 0; turn < 100; turn++) log.turn(`Prompt ${turn}.`, bash(`echo ${turn}`), `Answer ${turn}.`)
  sandbox.session(log)
  sandbox.session(new LogBuilder({ id: 'session-short' }).title('Short').turn('Hello.', 'Hi.'))
  let app = await launch({ reads: 'conversation' })
  const { page, conversation, inspector } = app
  const selected = conversation.getByRole('row', { selected: true })
  await app.open('Long')
  await expect(conversation.getByText('Answer 99.')).toBeInViewport()
  await conversation.getByText('Prompt 99.').click()
  await expect(selected).toHaveText('Prompt 99.')
  await expect(inspector).toBeHidden()
  await page.keyboard.press('ArrowDown')
  await page.keyboard.press('Enter')
  await expect(conversation.getByText('echo 99')).toBeInViewport()
  await page.keyboard.press('j')
  await expect(inspector).toContainText('echo 99')

  await page.keyboard.press('/')
  await page.keyboard.type('needle')
  await expect(selected).toContainText('npm test')
  await expect(conversation.getByRole('row', { expanded: true })).toContainText('1 step · ran 1 command (failed)')
  await app.open('Short')
  await page.getByRole('radio', { name: 'Steps' }).click()
  await page.getByRole('button', { name: 'Timeline' }).click()
  await page.getByRole('button', { name: 'Inspector' }).click()
  await page.getByRole('button', { name: 'Back' }).click()
  await expect(selected).toContainText('npm test')
  await expect(selected).toBeInViewport()

  await app.close()
  app = await launch({ reads: 'conversation' })
  await app.open('Short')
  await expect(app.ledger).toContainText('Hi.')
  await expect(app.inspector.or(app.page.locator('canvas'))).toHaveCount(0)
})

test('jobs and subagents can be stopped, and nothing stays in progress that is not', async ({
  sharedDsh: dsh,
  launch,
}) => {
  const id = await dsh.session('Foreman')
  const app = await launch({ reads: 'conversation' })
  const agenda = app.page.getByRole('region', { name: 'Under way' })
  const delegate = async (description) => {
    await dsh.tool(id, 'subagent', { description, prompt: 'SLOW work.' })
    const { childId } = (await dsh.logged(id, 'subagent/catalog')).at(-1).data
    await dsh.logged(childId, 'tool/call')
    return childId
  }
  await app.open('Foreman')
  await dsh.tool(id, 'bash', { command: 'sleep 600', description: 'Serve', run_in_background: true })
  await expect(agenda).toContainText('Stopping starts a turn')
  await expect(app.list.getByRole('treeitem').first()).toContainText('Active')
  await agenda.getByRole('button', { name: 'Stop sleep 600' }).click()
  await expect(agenda).toBeHidden()
  await delegate('Audit')
  await agenda.getByRole('button', { name: 'Stop Audit' }).click()
  await expect(agenda).toBeHidden()

  // Stopped as DSH's own page does it, with a message waiting, it is never reported to its parent.
  await dsh.tool(id, 'subagent', { description: 'Stuck', prompt: 'SLOW work.' })
  const childSessionId = (await dsh.logged(id, 'subagent/catalog', 2))[1].data.childId
  await dsh.logged(childSessionId, 'tool/call')
  await expect(agenda).toContainText('Stuck')
  const address = { parentSessionId: id, childSessionId, mode: 'continuable' }
  const content = [{ type: 'text', text: 'And then this.' }]
  await dsh.call('subagents/prompt', { ...address, requestId: crypto.randomUUID(), delivery: 'queue', content })
  await dsh.post('subagents/interruptByParent', { args: address })
  await expect(agenda).toBeHidden()
  await expect(app.listed('Foreman')).not.toContainText('in background')

  await dsh.tool(id, 'todo_write', { todos: [{ content: 'Add the tax', status: 'in_progress' }] })
  await app.send('BROKE now.')
  await expect(app.conversation.getByText('This turn failed')).toBeInViewport()
  await agenda.getByRole('button', { name: /To do.*not finished/ }).click()
  await expect(app.page.getByRole('dialog')).toHaveText(/Add the taxnot finished/)
})

test('a double click stops one job, and leaves the dialog that it opened', async ({ sharedDsh: dsh, launch }) => {
  const id = await dsh.session('Three jobs')
  const app = await launch({ reads: 'conversation' })
  const stops = app.page.getByRole('button', { name: /^Stop sleep/ })
  await app.open('Three jobs')
  for (const command of ['sleep 601', 'sleep 602', 'sleep 603'])
    await dsh.tool(id, 'bash', { command, description: 'Serve', run_in_background: true })
  await expect(stops).toHaveCount(3)
  await pressTwice(stops.nth(1), () => expect(stops).toHaveCount(2))

  const box = app.page.getByLabel('First message')
  await pressTwice(app.page.getByRole('button', { name: 'New session…' }), () => expect(box).toBeFocused())
  await expect(box).toBeFocused()
  await box.press('Escape')
  expect((await dsh.tool(id, 'job_list')).match(/running/g)).toHaveLength(2)
  for (const name of ['Stop sleep 601', 'Stop sleep 603']) await app.page.getByRole('button', { name }).press('Enter')
  await expect(stops).toHaveCount(0)
})

test('a plan is read whole before it is approved, and a goal can be stopped', async ({ sharedDsh: dsh, launch }) => {
  const id = await dsh.session('Planner')
  const app = await launch({ reads: 'conversation' })
  const { page, conversation, composer } = app
  const agenda = page.getByRole('region', { name: 'Under way' })
  await page.setViewportSize(SMALL)
  await app.open('Planner')
  await app.send('/plan')
  await expect(composer).toContainText('Plan mode on')
  const plan = `# The cart\n\n${'1. Read.\n'.repeat(20)}1. Ship.`
  await dsh.prompt(id, `CALL ${JSON.stringify(['exit_plan_mode', { plan }])}`)
  await expect(conversation.getByText('Ship.', { exact: true })).toBeInViewport()
  const approve = composer.getByRole('radio', { name: /^Approve/ })
  await expect(approve).toBeInViewport({ ratio: 1 })
  await approve.check()
  await approve.press('Enter')
  await expect(agenda).toContainText('The cart')
  await expect(composer).not.toContainText('Plan mode on')

  await app.send('/goal Make it right')
  await agenda.getByRole('button', { name: /^Stop the goal/ }).click()
  await expect(agenda.getByRole('button', { name: 'Resume the goal' })).toBeVisible()
  expect((await dsh.logged(id, 'goal/change')).at(-1).data.goal.phase).toBe('paused')
})

test("renaming, pins and the archive are DSH's own", async ({ sharedDsh: dsh, launch }) => {
  const id = await dsh.session('Draft name')
  const other = await dsh.session('Put away')
  const app = await launch({ reads: 'conversation' })
  const { page } = app
  const group = (name) => app.list.locator('[aria-expanded]').filter({ hasText: name })
  await app.open('Draft name')
  await page.keyboard.press('F2')
  await page.keyboard.type('Final name')
  await page.keyboard.press('Enter')
  await expect(app.title).toHaveText('Final name')
  expect((await dsh.logged(id, 'session/title')).at(-1).data.title).toBe('Final name')

  await expect(page.getByRole('dialog')).toBeHidden()
  await app.list.focus()
  await page.keyboard.press('Shift+T')
  await expect(app.list).toContainText(/Pinned1Final name/)
  await dsh.call('workspace/unpinSession', { sessionId: id })
  await expect(group('Pinned')).toBeHidden()

  await app.listed('Put away').click({ button: 'right' })
  await page.getByRole('menuitem', { name: /^Archive/ }).click()
  await expect(app.listed('Put away')).toBeHidden()
  await app.toEnd(app.list, group('Archived'))
  await group('Archived').click()
  await app.listed('Put away').click({ button: 'right' })
  await page.getByRole('menuitem', { name: 'Restore' }).click()
  await expect(page.getByRole('menu')).toBeHidden()
  await app.open('Put away')

  await dsh.prompt(other, 'SLOW work.')
  await expect(app.listed('Put away')).toContainText('running')
  await app.list.press('ContextMenu')
  await page.getByRole('menuitem', { name: /^Archive/ }).click()
  await page.getByRole('button', { name: 'Stop and archive' }).click()
  expect((await dsh.logged(other, 'turn/end', 2))[1].data.reason.kind).toBe('aborted')
  await dsh.call('workspace/unarchiveSession', { sessionId: other })
})
