import { appendFileSync, readFileSync, rmSync, utimesSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { toldOf } from '#shared/inbox-words.ts'
import * as en from '#shared/locales/en.ts'
import { defaultSettings } from '#shared/settings.ts'
import { openLibrary } from '#testing/library.ts'
import { background, bash, LogBuilder, subagent } from '#testing/log-builder.ts'
import { sandbox } from '#testing/reading.ts'
import { change, falseClaim, green } from '#testing/trouble.ts'
import { Costs } from '../library/costs.ts'
import { Digester } from '../library/digests.ts'
import { markWhereUnreadBegins, ReadMarks } from '../read-marks.ts'
import { idsOfInterest, itemsOf } from './items.ts'
import { SILENT_MS } from './trouble.ts'

const LATER = Date.now() + 3_600_000
const BROKE = { message: 'Insufficient Balance', code: 'QUOTA' }
const begin = (id, createdAt = LATER) => new LogBuilder({ id, createdAt }).title(id)
const looping = (log) => Array.from({ length: 12 }).reduce((made) => made.step(bash('ls migrations', 'a.sql')), log)

/** An Inbox whose unread begins now. `look` takes what DSH and herdr would say, and by default DSH is stopped. */
async function inboxOf(...logs) {
  const box = sandbox()
  markWhereUnreadBegins(box.places.data)
  for (const log of logs) box.session(log)
  const library = await openLibrary(box)
  const digester = () => new Digester(library, new Costs(library), new ReadMarks(box.places.data))
  async function look({ presences, now = LATER + 300_000, isLoaded = false, ...rest } = {}) {
    await library.sync()
    const link = { state: presences ? 'connected' : 'down', presences: presences ?? {} }
    const heard = { link, asks: [], undelivered: [], agents: [], limits: [], ...rest }
    const logged = await digester().digests(idsOfInterest(heard), defaultSettings())
    return itemsOf({ ...heard, ...logged, isLoaded: () => isLoaded, usersDsh: () => 'current', now }).items
  }
  const said = async (signs) =>
    (await look(signs)).map(({ title, group, news }) => {
      const { headline, detail } = toldOf(news, en)
      return `${group} ${title}: ${headline ?? detail}`
    })
  return { box, library, digester, look, said }
}

describe('with DSH stopped', () => {
  test('a night of sessions is told from their logs, the worst first, and history is not', async () => {
    const { said, look } = await inboxOf(
      begin('old', LATER - 7_200_000).turn('Go.', 'Long done.'),
      begin('good').turn('Go.', change(), green(), '## Done\n**All tests pass.**'),
      begin('broke', LATER + 10_000)
        .start('Go.')
        .refusal(BROKE)
        .end({ kind: 'error', error: BROKE }),
      falseClaim({ id: 'boast', createdAt: LATER + 20_000 }),
      begin('killed', LATER + 30_000)
        .start('Go.')
        .step(bash('make', null)),
      begin('left', LATER + 40_000).turn('Go.', background('npm run dev', 'job-1'), 'It runs.'),
      begin('stopped')
        .start('Go.')
        .step('Well')
        .end({ kind: 'aborted', reason: { kind: 'user' } }),
    )
    expect(await said()).toEqual([
      'ended-badly left: DSH ended before its jobs or subagents did (1)',
      'ended-badly killed: This turn was cut off',
      'ended-badly Fix the cart: The last test run failed',
      'ended-badly broke: Insufficient Balance',
      'finished good: Done All tests pass.',
    ])
    expect((await look()).at(-1)).toMatchObject({ news: { isChecked: true }, cost: { unpricedRequests: 0 } })
  })

  test('an ask has died with its DSH, unless some DSH still has the session', async () => {
    const log = begin('asks').start('Go.')
    const during = (callId) => log.event('approval/asked', { id: 'a', toolName: 'bash', callId, reason: 'Outside.' })
    const { said } = await inboxOf(log.step(bash('cp a ~/', null, { during })))
    expect(await said()).toEqual(['ended-badly asks: Cut off while it waited for an approval'])
    expect(await said({ isLoaded: true, now: LATER + 2 * SILENT_MS })).toEqual(['waiting asks: Asks for an approval'])
  })

  test('a log that DSH now refuses is news until that is read', async () => {
    const log = begin('odd', LATER - 7_200_000).turn('Go.', 'Done.')
    const { box, said, look, digester } = await inboxOf()
    const path = box.session(log.event('plugin/unheard-of'))
    expect(await said()).toEqual([])
    utimesSync(path, new Date(LATER), new Date(LATER))
    expect(await said()).toEqual(['ended-badly odd: DSH refuses its log'])
    digester().markRead([(await look())[0].mark], false)
    expect(await said()).toEqual([])
  })
})

describe('while work goes on', () => {
  test('a session is not finished while its job or its subagent runs', async () => {
    const parent = begin('parent').start('Go.').step(subagent('kid', 'Help'))
    const kid = parent.child('kid', 'Help')
    const job = begin('job').turn('Go.', background('make', 'job-1'), 'Started.')
    const { said, box } = await inboxOf(parent.step('Delegated.').end(), kid, job)
    expect(await said({ presences: { parent: 'live', kid: 'running', job: 'live' } })).toEqual([])

    box.session(kid.step('Helped.').end())
    box.session(parent.start().childEnded('kid', 'completed').step('All done.').end())
    expect(await said({ presences: { parent: 'live', job: 'live' } })).toEqual(['finished parent: All done.'])
  })

  test("a subagent's loop goes under its parent", async () => {
    const parent = begin('parent').start('Go.').step(subagent('kid', 'Help'))
    const kid = looping(parent.child('kid', 'Help'))
    const { look } = await inboxOf(parent.step('Delegated.').end(), kid)
    expect(await look({ presences: { parent: 'live', kid: 'running' } })).toMatchObject([
      { group: 'going-wrong', sessionId: 'parent', subagent: { id: 'kid' }, news: { concern: { kind: 'loop' } } },
    ])
  })

  test('a silence is news once it is long, and until the user says that it is fine', async () => {
    const log = begin('quiet').start('Go.').step(bash('make', null))
    const { said, look, digester } = await inboxOf(log)
    const signs = { presences: { quiet: 'running' }, now: log.time + SILENT_MS }
    expect(await said({ ...signs, now: signs.now - 60_000 })).toEqual([])
    expect(await said(signs)).toEqual(['going-wrong quiet: Silent for over ten minutes'])
    digester().markRead([(await look(signs))[0].mark], false)
    expect(await said(signs)).toEqual([])
  })

  test('a later turn overtakes a failure', async () => {
    const log = begin('again').start('Go.').refusal(BROKE).end({ kind: 'error', error: BROKE })
    const { box, said, look } = await inboxOf(log)
    expect(await look()).toMatchObject([{ kind: 'failed', turn: 1 }])
    box.session(log.start('Again.'))
    expect(await said({ presences: { again: 'running' } })).toEqual([])
  })

  test("a task is checked by the user's check, and has ended badly if that fails", async () => {
    const { said, look } = await inboxOf()
    const task = { id: 't', name: 'Tax', group: 'finished', status: 'completed', summary: 'Rounded.', unseen: true }
    const withCheck = (check) => ({ agents: [{ ...task, check: { command: 'npm test', ...check } }] })
    expect(await said(withCheck({ status: 'failed' }))).toEqual(['ended-badly Tax: Its check failed'])
    expect(await look(withCheck({ status: 'passed' }))).toMatchObject([{ news: { isChecked: true } }])
    expect(await look(withCheck({ status: 'passed', stale: { paths: [] } }))).toMatchObject([
      { group: 'finished', news: { isChecked: false } },
    ])
  })
})

describe('read marks', () => {
  test('outlive the index and a torn line, and hold for no later turn', async () => {
    const log = begin('talk').turn('One.', 'First.')
    const { box, library, said, look, digester } = await inboxOf(log)
    appendFileSync(join(box.places.data, 'read-marks.ndjson'), '\n{"name":"sess')
    digester().markRead([(await look())[0].mark], false)
    library.startOver()
    expect(await said()).toEqual([])
    box.session(log.turn('Two.', 'Second.'))
    expect(await said()).toEqual(['finished talk: Second.'])
  })

  test('begin once, and anew if they are deleted', async () => {
    const { box, said } = await inboxOf(begin('old', LATER - 7_200_000).turn('Go.', 'Done.'))
    const path = join(box.places.data, 'read-marks.ndjson')
    const first = readFileSync(path, 'utf8')
    markWhereUnreadBegins(box.places.data)
    expect(readFileSync(path, 'utf8')).toBe(first)
    rmSync(path)
    expect(await said()).toEqual([])
  })

  test('of a newer version are not written', async () => {
    const { box, digester } = await inboxOf()
    appendFileSync(join(box.places.data, 'read-marks.ndjson'), '\n{"formatVersion":2}')
    expect(() => digester().markRead([{ name: 'session a', upTo: 1 }], false)).toThrow(/newer/)
  })
})
