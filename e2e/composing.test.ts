import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { defaultSettings } from '#shared/settings.ts'
import { png } from '#testing/pictures.ts'
import { Commands } from '../electron/engine/messaging/commands.ts'
import { imageOf } from '../electron/engine/messaging/image-store.ts'
import { LeftOvers } from '../electron/engine/messaging/left-overs.ts'
import { Messenger } from '../electron/engine/messaging/messenger.ts'
import { NewSessions } from '../electron/engine/messaging/new-sessions.ts'
import { assemble } from '../electron/engine/messaging/parts.ts'
import { retry, runParked } from '../electron/engine/messaging/resending.ts'
import { SessionLogs } from '../electron/engine/messaging/session-logs.ts'
import { undelivered } from '../electron/engine/messaging/undelivered.ts'
import { rootsOf } from '../electron/engine/places.ts'
import { eventually } from './support/eventually.ts'
import { expect, test } from './support/no-window.ts'
import { OldDsh } from './support/real-dsh.ts'

/** The engine's parts as the window has them. A second one stands for the app after it was killed. */
function engineOn(sandbox) {
  const places = { ...sandbox.places, webUrl: sandbox.webUrl }
  const logs = new SessionLogs(() => rootsOf(places, []))
  const parts = assemble(places, defaultSettings, logs.facts)
  onTestFinished(() => {
    parts.connection.close()
    parts.store.close()
  })
  const messenger = new Messenger(parts)
  const commands = new Commands(messenger)
  return {
    ...parts,
    messenger,
    commands,
    sessions: new NewSessions(messenger, commands),
    leftOvers: new LeftOvers(parts),
    undelivered: () => undelivered(parts, {}, commands),
    isIdle: (id) => eventually(() => expect(parts.connection.host.presence(id)).toBe('live')),
    typed(name, text, ...images) {
      parts.store.beginDraft(name, text, images)
      return { draft: { name, onTaken() {} } }
    },
  }
}

const refusal = (reason) => ({ problem: { reason } })
const imagesGiven = (dsh, id) =>
  dsh.model.requests.get(id).messages.flatMap(({ content }) => content.filter?.(({ type }) => type === 'image') ?? [])
const sandboxOf = async (dsh, id) => (await dsh.logged(id, 'sandbox/mode')).at(-1).data.mode

test('a command takes the images in its box only if it has a use for them', async ({ dsh, sandbox }) => {
  const id = await dsh.session('Work')
  const engine = engineOn(sandbox)
  const { commands, store } = engine
  const options = engine.typed(id, '/permission read-only', imageOf('a', png()))
  await commands.run(id, '/permission read-only', options)
  expect(await sandboxOf(dsh, id)).toBe('read-only')
  expect([store.draft(id), store.images.of({ draft: id }).length]).toEqual(['', 1])
  await commands.run(id, '/plan Look at it.', options)
  await dsh.logged(id, 'turn/end', 2)
  expect([imagesGiven(dsh, id).length, store.images.of({ draft: id }).length]).toEqual([1, 0])
})

test('commands, retries and parked messages run once, whichever reply is lost', async ({ dsh, linkTo, sandbox }) => {
  const id = await dsh.session('Work')
  const link = await linkTo(dsh)
  const engine = engineOn(sandbox)
  const { messenger, commands, store } = engine

  const send = (...args) => sandbox.runAsync('send', id, '/permission read-only', '--json', ...args)
  expect(JSON.parse((await send()).stderr).fix).toContain('--as command')
  expect(JSON.parse((await send('--as', 'command')).stdout)).toEqual({ state: 'ran', reply: 'preset read-only' })
  expect(await sandboxOf(dsh, id)).toBe('read-only')
  await expect(commands.run(id, '/export')).rejects.toMatchObject(refusal('page-command'))
  await expect(commands.run(id, '/permission no', engine.typed(id, '/permission no'))).rejects.toMatchObject(
    refusal('command-failed'),
  )
  expect(store.drafts()).toEqual([{ name: id, text: '/permission no' }])
  store.saveDraft(id, '')
  for (const [drop, line] of Object.entries({ request: '/plan', reply: '/goal' })) {
    link.before['commands/execute'] = () => ({ drop })
    expect(await commands.run(id, line, engine.typed(id, line))).toEqual({ isConfirmed: false })
  }
  await eventually(async () => {
    await commands.forgetRun()
    expect(engine.undelivered()).toMatchObject([{ cause: 'command', text: '/plan' }])
  })
  store.withdrawDraft(engine.undelivered()[0].id)

  await messenger.send({ sessionId: id, text: 'BROKE', mode: 'queue' }, engine.typed(id, 'BROKE', imageOf('a', png())))
  await dsh.logged(id, 'turn/end', 2)
  await engine.isIdle(id)
  await expect(retry(messenger, id, 1)).rejects.toMatchObject(refusal('nothing-to-retry'))
  await Promise.all([retry(messenger, id, 2), retry(messenger, id, 2)])
  await dsh.logged(id, 'turn/end', 3)
  await retry(engineOn(sandbox).messenger, id, 2)
  expect(imagesGiven(dsh, id)).toHaveLength(2)

  await dsh.prompt(id, 'Go SLOW.')
  await dsh.logged(id, 'job/registered')
  for (const text of ['One.', 'Two.']) await dsh.prompt(id, text)
  await dsh.call('session/cancel', { sessionId: id })
  await dsh.logged(id, 'turn/end', 4)
  await engine.isIdle(id)
  link.before['session/prompt'] = () => ({ drop: 'request' })
  await runParked(messenger, id)
  link.before = {}
  const later = engineOn(sandbox)
  await eventually(async () => expect(await later.logs.lastParked(id)).toMatchObject({ text: 'One.' }))
  await later.messenger.settle(store.unsettled())
  expect(later.undelivered()).toMatchObject([{ text: 'Two.', canSendAgain: true }])
  await later.messenger.sendAgain(later.undelivered()[0].id)
  await dsh.logged(id, 'turn/end', 6)
  expect(dsh.model.prompts.get(id).filter(Boolean)).toEqual(['Hello.', 'BROKE', 'BROKE', 'Go SLOW.', 'One.', 'Two.'])
})

test('a branch runs nothing of its parent, has its present rights, and is put away if cut short', async ({
  newDsh,
  linkTo,
  sandbox,
}) => {
  const oldDsh = newDsh(OldDsh)
  await oldDsh.start()
  const old = await oldDsh.session('Old', 'One.')
  for (const text of ['Two.', 'Three.']) await oldDsh.prompt(old, text)
  await oldDsh.logged(old, 'turn/end', 3)
  await oldDsh.kill()
  const dsh = newDsh()
  await dsh.start()
  const id = await dsh.session('Parent', 'First.')
  await dsh.prompt(id, 'Go SLOW.')
  await dsh.logged(id, 'job/registered')
  for (const text of ['Old words.', 'Queued behind.']) await dsh.prompt(id, text)
  dsh.go()
  await dsh.logged(id, 'turn/end', 4)
  await dsh.command(id, '/permission read-only')
  await dsh.logged(id, 'command/done')
  const before = readFileSync(dsh.logOf(id))
  const link = await linkTo(dsh)
  const engine = engineOn(sandbox)
  const branch = async (parent, index, text) =>
    (await engine.sessions.branch(parent, index, { text, setup: {} }, {})).sessionId
  const askedOf = async (made, turns) => {
    await dsh.logged(made, 'turn/end', turns)
    return dsh.model.prompts.get(made)
  }

  const later = await branch(id, 2, 'Now WRITE.')
  expect(await askedOf(later, 3)).toEqual(['First.', 'Go SLOW.', 'Now WRITE.'])
  const first = await branch(id, 0, 'First WRITE.')
  expect(await askedOf(first, 1)).toEqual(['First WRITE.'])
  expect((await dsh.list()).find(({ sessionId }) => sessionId === first).parentSessionId).toBeUndefined()
  expect(existsSync(join(dsh.project, 'written.txt'))).toBe(false)
  expect(readFileSync(dsh.logOf(id)).equals(before)).toBe(true)

  // DSH numbers the events of an older log anew.
  expect(await askedOf(await branch(old, 2, 'Instead.'), 3)).toEqual(['One.', 'Two.', 'Instead.'])

  const known = (await dsh.list()).map(({ sessionId }) => sessionId)
  link.before['session/fork'] = () => ({ drop: 'reply' })
  await expect(branch(id, 2, 'Reply lost.')).rejects.toMatchObject(refusal('dsh-no-reply'))
  link.before = {
    async 'session/rename'() {
      const forks = (await dsh.list()).filter(({ sessionId }) => !known.includes(sessionId))
      for (const { sessionId } of forks) await dsh.logged(sessionId, 'session/end-seed')
      await dsh.kill()
      return { drop: 'request' }
    },
  }
  const asked = engine.sessions.askAside(id, 'Why?', 2, engine.typed('aside', 'Why?'))
  await expect(asked).rejects.toMatchObject(refusal('side-unsafe'))
  expect(engine.store.draft('aside')).toBe('Why?')
  link.before = {}
  await dsh.start()
  const restarted = engineOn(sandbox)
  const host = await restarted.connection.require()
  await restarted.leftOvers.clear()
  const left = (await dsh.list()).filter(({ sessionId }) => !known.includes(sessionId))
  expect(left).toHaveLength(2)
  for (const { sessionId, projections } of left) {
    expect([await sandboxOf(dsh, sessionId), projections.values.inbox['next-turn']]).toEqual(['read-only', []])
    await eventually(() => expect(host.isArchived(sessionId)).toBe(true))
  }
  expect([known.filter((other) => host.isArchived(other)), restarted.store.beginnings.all()]).toEqual([[], []])
})
