/** Reviews of real repositories, against a herdr whose state each test sets. */
import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { attemptsSetUp, put } from '#testing/attempts.ts'
import { problemOf } from '#testing/reading.ts'
import { Comments } from './comments.ts'
import { serveReview } from './review-service.ts'

vi.setConfig({ testTimeout: 60_000 })

const rows = ({ files }) =>
  files.map(
    ({ path, added, removed, isOutsideRounds }) => `${path} +${added} -${removed}${isOutsideRounds ? ' outside' : ''}`,
  )
const comment = (id, text, more) => ({ id, path: 'tax.js', side: 'new', line: 1, quote: 'new', text, ...more })

async function reviewed(edits, { files, request } = {}) {
  const parts = attemptsSetUp(files)
  const task = await parts.finish(await parts.start({}, request), edits)
  const api = serveReview(parts.fleet)
  const id = task.taskId
  const look = async (scope = 'all') => api.reviewChanges(id, await api.beginReview(id), scope)
  const inWorktree = (...args) => parts.git('-C', task.cwd, ...args)
  return { ...parts, task, api, id, look, inWorktree }
}

test('a worktree’s review has all that it would bring, whoever changed it, and stays as it was when files change', async () => {
  const { api, id, task, inWorktree } = await reviewed(
    { 'tax.js': 'new\n', 'coverage/a': '', '.env': 'KEY=1\n' },
    { files: { '.gitignore': 'coverage\n.env\n' } },
  )
  put(task.cwd, { 'mine.js': 'mine\n' })
  inWorktree('add', '-f', '.env')
  inWorktree('commit', '-qm', 'Forced')
  const status = inWorktree('status', '--porcelain')
  const state = await api.beginReview(id)
  expect(await api.beginReview(id)).toEqual(state)
  expect(await api.changedSinceReview(id, state.snapshot)).toBe(0)
  expect(inWorktree('status', '--porcelain')).toBe(status)

  put(task.cwd, { 'tax.js': 'newer\n' })
  const changes = await api.reviewChanges(id, state, 'all')
  expect(rows(changes)).toEqual(['.env +1 -0 outside', 'mine.js +1 -0 outside', 'tax.js +1 -1'])
  expect(changes.ignored).toEqual(['coverage/'])
  expect(await api.reviewedText(id, /\.\.(\w+)/.exec(changes.files[2].patch)[1])).toBe('new\n')
  expect(await api.changedSinceReview(id, state.snapshot)).toBe(1)
})

test('what came from merging the branch in is not shown as the worktree’s work', async () => {
  const { commit, inWorktree, look } = await reviewed({ 'tax.js': 'new\n' })
  commit({ 'theirs.js': 'theirs\n' })
  expect(rows(await look())).toEqual(['tax.js +1 -1'])
  inWorktree('commit', '-qam', 'Work')
  inWorktree('merge', '--no-commit', 'main')
  expect(rows(await look())).toEqual(['tax.js +1 -1'])
  inWorktree('commit', '-qm', 'Merge')
  expect(rows(await look())).toEqual(['tax.js +1 -1'])
})

test('line endings are a change, unless git converts them', async () => {
  const files = { 'a.bat': 'a\nb\n', '.gitattributes': '*.bat text eol=crlf\n' }
  const { look, task } = await reviewed({ 'tax.js': 'old\r\n', 'a.bat': 'a\r\nB\r\n' }, { files })
  expect(rows(await look())).toEqual(['a.bat +1 -1', 'tax.js +1 -1'])
  expect(readFileSync(join(task.cwd, 'tax.js'), 'utf8')).toBe('old\r\n')
})

test('in the user’s checkout only the agent’s changes show, also beyond the limit of the diff that is kept', async () => {
  const long = `${'a line of a long file, of which there are ten thousand in all\n'.repeat(10_000)}`
  const { look, repo } = await reviewed({ 'long.js': long }, { request: { isolated: false } })
  put(repo, { 'mine.js': 'mine\n' })
  const changes = await look()
  expect([rows(changes), changes.truncated]).toEqual([['long.js +10000 -0'], false])
  expect(changes.files[0].patch.length).toBeGreaterThan(long.length)
})

test('the work of a worktree that is gone can still be read, also without its snapshots', async () => {
  const { look, task, api, id } = await reviewed({ 'tax.js': 'new\n' })
  for (const folder of [task.cwd, task.snapshots.store]) {
    rmSync(folder, { recursive: true })
    expect((await api.beginReview(id)).snapshot).toBeUndefined()
    expect((await look()).files[0].patch).toContain('-old\n+new\n')
  }
})

test('drafts outlive the process, go as one follow-up, and the next review has only what changed since', async () => {
  const { api, id, fleet, prompts, finish, task, look } = await reviewed({ 'tax.js': 'new\n', 'other.js': 'other\n' })
  const typed = ['R', 'Ro', 'Round it.'].map((text) => comment('a', text, { line: 7 }))
  await Promise.all(
    [...typed, comment('b', 'Why?', { side: 'old', quote: 'old' }), comment('c', 'No'), comment('c', ' ')].map(
      async (one) => api.saveComment(id, one),
    ),
  )
  const restarted = serveReview(fleet)
  const { snapshot } = await restarted.beginReview(id)
  const send = async () => restarted.sendReview(id, { note: 'Nearly.', snapshot, goAhead: false })
  await Promise.all([send(), send()])
  expect(prompts).toHaveLength(2)
  expect(prompts[1]).toMatch(
    /Nearly\.\n\n.*\n\ntax\.js:1 \(a removed line.*\)\n> old\nWhy\?\n\ntax\.js:7\n> new\nRound it\.\n</,
  )
  expect(await restarted.reviewComments(id)).toMatchObject({ drafts: [], sent: { snapshot } })

  await finish(task, { 'tax.js': 'new\nrounded\n' })
  expect(rows(await look({ since: snapshot }))).toEqual(['tax.js +1 -0'])
  expect(rows(await look({ round: 1 }))).toEqual(['other.js +1 -0', 'tax.js +1 -1'])
  expect(rows(await look())).toEqual(['other.js +1 -0', 'tax.js +2 -1'])
})

test('no draft is lost to a refusal, to a stop in mid-send, to an edit meanwhile, or to a file that cannot be read', async () => {
  const { api, id, fleet, live, task } = await reviewed({ 'tax.js': 'new\n' })
  await api.saveComment(id, comment('a', 'One'))
  live.agents = []
  expect((await problemOf(api.sendReview(id, { note: '', goAhead: false }))).reason).toBe('pane-gone')
  expect(await api.reviewComments(id)).toEqual({ drafts: [comment('a', 'One')] })

  const comments = new Comments(fleet)
  await comments.send(id, { note: '' }, async () => {
    expect((await comments.of(id)).isInDoubt).toBe(false)
    expect(await new Comments(fleet).of(id)).toEqual({ drafts: [comment('a', 'One')], isInDoubt: true })
    await comments.save(id, comment('a', 'One more'))
    return 'delivered'
  })
  expect(await comments.of(id)).toMatchObject({ drafts: [{ text: 'One more' }], sent: { comments: [{ text: 'One' }] } })

  const path = join(fleet.localFolder(task), 'review.json')
  writeFileSync(path, '{"formatVersion":2}')
  expect((await problemOf(comments.save(id, comment('b', 'Two')))).reason).toBe('state-unusable')
  expect(readFileSync(path, 'utf8')).toBe('{"formatVersion":2}')
})
