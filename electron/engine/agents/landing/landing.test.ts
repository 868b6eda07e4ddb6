/** Landing, its Undo and cleaning up, with the real git, against a herdr whose state each test sets. */
import { execFileSync } from 'node:child_process'
import { chmodSync, existsSync, readFileSync, rmSync, symlinkSync, utimesSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test, vi } from 'vitest'
import { attemptsSetUp, put } from '#testing/attempts.ts'
import { problemOf } from '#testing/reading.ts'
import { OPENSSH } from '../../../../scripts/test-programs.js'
import { message } from '../actions.ts'
import { askForCheck, serveChecks } from '../commands/check.ts'
import { beginReview, reviewChanges } from '../review/changes.ts'
import { clearAway, leftovers } from './clean-up.ts'
import { land, planLanding } from './land.ts'
import { undoLanding } from './undo.ts'

vi.setConfig({ testTimeout: 90_000 })

const KEYGEN = join(OPENSSH, 'bin/ssh-keygen')
const gitOf = (task, ...args) => execFileSync('git', ['-C', task.cwd, ...args], { encoding: 'utf8', stdio: 'pipe' })
const read = (folder, name) => readFileSync(join(folder, name), 'utf8')

function setUp(files) {
  const parts = attemptsSetUp({ 'notes.md': 'notes\n', 'cart.js': 'cart\n', ...files })
  const { fleet, repo, git, start, finish, now } = parts
  const plan = (task, reviewed) => planLanding(fleet, task, reviewed)
  return {
    ...parts,
    plan,
    review: async (task) => reviewChanges(fleet, await now(task), await beginReview(fleet, await now(task)), 'all'),
    done: async (edits = { 'tax.js': 'new\n' }, commands = {}) => finish(await start(commands), edits),
    landIt: async (task, { signal, ...request } = {}) =>
      land(fleet, task, { stamp: (await plan(task, request.reviewed)).stamp, ...request }, signal),
    undo: (task) => undoLanding(fleet, task),
    again: async (task, edits) => (await message(fleet, await now(task), { text: 'More.' }), finish(task, edits)),
    hook: (name, script, folder = '.git/hooks') => {
      put(repo, { [`${folder}/${name}`]: `#!/bin/sh\n${script}\n` })
      chmodSync(join(repo, folder, name), 0o755)
    },
    subjects: () => git('log', '--topo-order', '--format=%s').trim().split('\n'),
    /** Leaves work that is staged, unstaged and untracked. */
    soil: () => {
      put(repo, { 'notes.md': 'staged\n' })
      git('add', 'notes.md')
      put(repo, { 'notes.md': 'unstaged\n', 'mine.txt': 'mine\n' })
    },
    uncommitted: () => [git('status', '--porcelain', '--ignored'), git('diff'), git('diff', '--cached')],
    everything: (task) =>
      [{ cwd: repo }, task].flatMap((one) =>
        [['show-ref', '--head'], ['status', '--porcelain', '--ignored'], ['diff'], ['diff', '--cached']].map((args) =>
          gitOf(one, ...args),
        ),
      ),
  }
}

describe('landing', () => {
  test('commits what the agent left, as the user, around their uncommitted work, and Undo keeps that too', async () => {
    const { repo, git, done, plan, review, landIt, undo, soil, uncommitted, now } = setUp()
    const task = await done({ 'tax.js': 'new\n', '税 "1"/a\nb.js': 'x\n' })
    soil()
    // Its time has changed, and its bytes have not.
    utimesSync(join(repo, 'tax.js'), 1, 1)
    const [before, tip] = [uncommitted(), git('rev-parse', 'HEAD')]
    expect(await plan(task)).toMatchObject({
      checkout: repo,
      files: [
        { path: 'tax.js', change: 'changed' },
        { path: '税 "1"/a\nb.js', change: 'added' },
      ],
      uncommitted: 2,
      behind: 0,
      dirty: 2,
      author: 'Test <test@example.invalid>',
      message: 'Round the tax',
    })
    const landed = await landIt(task, { message: '#1 $(Round) it\n\n--once' })
    expect(landed).toEqual({ commit: git('rev-parse', 'HEAD').trim(), branch: 'main' })
    expect(git('log', '-1', '--format=%an %cn %P%n%B')).toBe(`Test Test ${tip}#1 $(Round) it\n\n--once\n\n`)
    expect([read(repo, 'tax.js'), uncommitted(), gitOf(task, 'status', '--porcelain')]).toEqual(['new\n', before, ''])
    expect((await problemOf(plan(task))).reason).toBe('nothing-to-land')
    expect((await review(task)).files).toHaveLength(2)

    await undo(task)
    expect([git('rev-parse', 'HEAD'), read(repo, 'tax.js'), uncommitted()]).toEqual([tip, 'old\n', before])
    expect((await now(task)).landing).toBeUndefined()
    expect(await landIt(task)).toEqual(landed)
  })

  test.each([
    [false, ["Merge branch 'OWN' into main", 'Round the tax', 'By the agent', 'More', 'More']],
    [true, ['Round the tax', 'More', 'More']],
  ])('onto a branch that has moved, with squash %s, and a later round lands too', async (squash, log) => {
    const { repo, commit, start, finish, plan, landIt, again, subjects, soil, uncommitted } = setUp()
    const started = await start({})
    put(started.cwd, { 'tax.js': 'half\n' })
    gitOf(started, 'commit', '-qam', 'By the agent')
    const task = await finish(started, { 'tax.js': 'new\n' })
    commit({ 'cart.js': 'moved\n' })
    soil()
    const before = uncommitted()
    expect(await plan(task)).toMatchObject({ behind: 1, commits: [{ subject: 'By the agent' }] })
    await landIt(task, { squash })
    expect(subjects()).toEqual(log.map((line) => line.replace('OWN', task.worktree.branch)))
    await landIt(await again(task, { 'tax.js': 'newer\n' }), { squash })
    expect([read(repo, 'tax.js'), read(repo, 'cart.js'), uncommitted()]).toEqual(['newer\n', 'moved\n', before])
  })

  test('moves no other branch that the worktree was switched to', async () => {
    const { repo, git, start, finish, landIt, undo } = setUp()
    git('branch', 'release')
    const [task, before] = [await start({}), git('rev-parse', 'release')]
    gitOf(task, 'switch', '-q', 'release')
    await landIt(await finish(task, { 'tax.js': 'new\n' }))
    expect([read(repo, 'tax.js'), git('rev-parse', 'release')]).toEqual(['new\n', before])
    await undo(task)
    expect([gitOf(task, 'show', 'HEAD:tax.js'), gitOf(task, 'status', '--porcelain')]).toEqual(['new\n', ''])
  })

  test('does not bring back what the branch has dropped', async () => {
    const { git, commit, done, landIt } = setUp()
    commit({ 'key.pem': 'secret\n' })
    const task = await done()
    git('reset', '-q', '--hard', 'HEAD~')
    expect((await problemOf(landIt(task))).reason).toBe('must-squash')
    await landIt(task, { squash: true })
    expect([git('ls-files'), git('show', 'main:tax.js')]).toEqual(['cart.js\nnotes.md\ntax.js\n', 'new\n'])
  })

  test('moves a branch that is not checked out, and no file', async () => {
    const { repo, git, done, landIt } = setUp()
    const task = await done()
    git('switch', '-qc', 'other')
    put(repo, { 'tax.js': 'mine\n' })
    await landIt(task)
    expect([git('show', 'main:tax.js', 'other:tax.js'), read(repo, 'tax.js')]).toEqual(['new\nold\n', 'mine\n'])
  })

  test('turns files into folders and links, and back', async () => {
    const { repo, git, start, finish, landIt, undo } = setUp({ 'lib/a.js': 'a\n', 'docs/a.js': 'b\n' })
    const task = await start({})
    for (const name of ['lib', 'cart.js']) rmSync(join(task.cwd, name), { recursive: true })
    symlinkSync('docs', join(task.cwd, 'lib'))
    await landIt(await finish(task, { 'cart.js/index.js': 'cart\n' }))
    expect([read(repo, 'lib/a.js'), read(repo, 'cart.js/index.js')]).toEqual(['b\n', 'cart\n'])
    await undo(task)
    expect([read(repo, 'lib/a.js'), git('status', '--porcelain')]).toEqual(['a\n', ''])
  })

  test('lands what was reviewed: not what came later, or what the set-up and the check made', async () => {
    const { fleet, git, done, plan, review, landIt, now } = setUp()
    const task = await done(undefined, { setUp: 'echo x > lock.json', check: 'echo ok > report.txt' })
    expect((await problemOf(plan(task))).reason).toBe('check-under-way')
    await serveChecks(fleet)
    const { stamp, leftOut } = await plan(task)
    expect(leftOut).toEqual(['lock.json', 'report.txt'])
    const { files } = await review(task)
    expect(files.flatMap(({ path, isByProduct }) => (isByProduct ? path : []))).toEqual(leftOut)
    gitOf(task, 'update-index', '--assume-unchanged', 'cart.js')
    put(task.cwd, { 'cart.js': 'later\n' })
    expect(await problemOf(land(fleet, task, { stamp }))).toMatchObject({
      reason: 'changed-since-review',
      detail: 'cart.js',
    })
    await landIt(task, { reviewed: (await beginReview(fleet, await now(task))).snapshot })
    expect(git('show', '--format=', '--name-only')).toBe('cart.js\ntax.js\n')
  })

  test.each([
    ['staged', ['lock.json', 'notes.md'], 'tax.js\n'],
    ['committed', [], 'lock.json\nnotes.md\ntax.js\n'],
  ])('what the set-up made and the agent %s is said to be left out only if it is', async (how, leftOut, landed) => {
    const { git, start, finish, plan, review, landIt } = setUp()
    const task = await start({ setUp: 'echo x > lock.json; echo local > notes.md' })
    gitOf(task, 'add', '.')
    if (how === 'committed') gitOf(task, 'commit', '-qm', 'All')
    await finish(task, { 'tax.js': 'new\n' })
    expect((await review(task)).files.flatMap(({ path, isByProduct }) => (isByProduct ? path : []))).toEqual(leftOut)
    expect((await plan(task)).leftOut).toEqual(leftOut)
    await landIt(task)
    expect(git('diff', '--name-only', task.worktree.base, 'main')).toBe(landed)
  })

  test('a file that the check made is work once the user has edited it, and the verdict is not on that', async () => {
    const { fleet, done, plan, now } = setUp()
    const task = await done(undefined, { check: 'test -e expected.txt || echo 1079 > expected.txt' })
    await serveChecks(fleet)
    put(task.cwd, { 'expected.txt': '1078\n' })
    expect(await plan(task, (await beginReview(fleet, await now(task))).snapshot)).toMatchObject({
      leftOut: [],
      files: [{ path: 'expected.txt' }, { path: 'tax.js' }],
      check: { stale: { paths: ['expected.txt'] } },
    })
    await askForCheck(fleet, await now(task))
    await serveChecks(fleet)
    const { leftOut, check } = await plan(task, (await beginReview(fleet, await now(task))).snapshot)
    expect([leftOut, check.status, check.stale]).toEqual([[], 'passed', undefined])
  })

  test('the review shows an edit that --assume-unchanged hides, since it lands', async () => {
    const { start, finish, plan, review } = setUp()
    const task = await start({})
    gitOf(task, 'update-index', '--assume-unchanged', 'cart.js', 'notes.md')
    await finish(task, { 'tax.js': 'new\n', 'cart.js': 'hidden\n' })
    for (const { files } of [await plan(task), await review(task)])
      expect(files.map(({ path }) => path)).toEqual(['cart.js', 'tax.js'])
  })

  test('a file that was taken out of git and ignored is shown as deleted, since that lands', async () => {
    const { start, finish, plan, review } = setUp()
    const task = await start({})
    gitOf(task, 'rm', '-q', '--cached', 'notes.md')
    await finish(task, { '.gitignore': 'notes.md\n' })
    for (const { files } of [await plan(task), await review(task)])
      expect(files).toMatchObject([{ path: '.gitignore' }, { path: 'notes.md', change: 'deleted' }])
  })

  test('a commit that --skip-worktree hides behind another file does not land in its place', async () => {
    const { repo, start, finish, review, landIt } = setUp()
    const task = await start({})
    put(task.cwd, { 'tax.js': 'hidden\n' })
    gitOf(task, 'commit', '-qam', 'Tax')
    gitOf(task, 'update-index', '--skip-worktree', 'tax.js')
    await finish(task, { 'tax.js': 'shown\n' })
    expect((await review(task)).files[0].patch).toContain('+shown')
    await landIt(task)
    expect(read(repo, 'tax.js')).toBe('shown\n')
  })

  test('a check is not said to pass on what a merge with the branch would give', async () => {
    const { fleet, commit, done, plan } = setUp()
    const task = await done(undefined, { check: 'grep cart cart.js' })
    await serveChecks(fleet)
    expect((await plan(task)).check).not.toHaveProperty('stale')
    commit({ 'cart.js': 'moved\n' })
    expect((await plan(task)).check.stale).toEqual({ paths: ['cart.js'] })
  })

  test('two at once both get their turn, and the later is shown again', async () => {
    const { fleet, done, plan, subjects } = setUp()
    const tasks = [await done(), await done({ 'cart.js': 'new\n' })]
    const plans = await Promise.all(tasks.map((task) => plan(task)))
    const problems = await Promise.all(tasks.map((task, at) => problemOf(land(fleet, task, plans[at]))))
    expect(problems.map((problem) => problem?.reason)).toEqual([undefined, 'plan-changed'])
    expect(subjects()).toHaveLength(2)
  })
})

test.skipIf(!existsSync(KEYGEN))(
  'the identity that depends on the folder applies, and commits are signed if the user signs',
  async () => {
    const { box, repo, git, done, landIt } = setUp()
    execFileSync(KEYGEN, ['-q', '-t', 'ed25519', '-N', '', '-f', join(box.root, 'key')])
    const work = `[user]\nname = At Work\nsigningKey = ${box.root}/key\n[gpg]\nformat = ssh\n[gpg "ssh"]\nprogram = ${KEYGEN}\n[commit]\ngpgSign = true\n`
    git('config', `includeIf.gitdir:${repo}/.path`, box.file('work.gitconfig', work))
    await landIt(await done())
    expect(git('cat-file', 'commit', 'HEAD')).toMatch(/author At Work.*committer At Work.*BEGIN SSH SIGNATURE/s)
  },
)

describe('a refusal changes nothing, and names the files', () => {
  test('a conflict, which the agent can resolve', async () => {
    const { repo, commit, done, landIt, everything, again } = setUp()
    const task = await done()
    commit({ 'tax.js': 'theirs\n' })
    const before = everything(task)
    expect(await problemOf(landIt(task))).toMatchObject({ reason: 'land-conflict', detail: 'tax.js' })
    expect(everything(task)).toEqual(before)
    gitOf(task, 'commit', '-qam', 'Mine')
    expect(() => gitOf(task, 'merge', 'main')).toThrow('git')
    expect((await problemOf(landIt(task))).reason).toBe('work-unfinished')
    await again(task, { 'tax.js': 'both\n' })
    gitOf(task, 'commit', '-qam', 'Both')
    await landIt(task)
    expect(read(repo, 'tax.js')).toBe('both\n')
  })

  test("the user's changed, staged, untracked and ignored files, also where a folder is in the way", async () => {
    const { repo, git, start, finish, landIt, everything } = setUp({ '.gitignore': '.env\nout\ndata\n' })
    const task = await start({})
    put(task.cwd, { '.env': 'agent\n', 'out/a.js': 'a\n', data: 'file\n' })
    gitOf(task, 'add', '-f', '.')
    await finish(task, { 'tax.js': 'new\n', 'cart.js': 'new\n', 'new.js': 'new\n' })
    const mine = { '.env': 'KEY=1\n', 'cart.js': 'a', 'data/deep/x.csv': 'b', 'new.js': 'c', out: 'd', 'tax.js': 'e' }
    put(repo, mine)
    git('add', 'cart.js')
    const before = everything(task)
    expect(await problemOf(landIt(task))).toMatchObject({ reason: 'in-the-way', detail: Object.keys(mine).join(', ') })
    expect(everything(task)).toEqual(before)
    expect(Object.keys(mine).map((name) => read(repo, name))).toEqual(Object.values(mine))
  })

  test.each(['--assume-unchanged', '--skip-worktree'])('an edit that %s hides', async (flag) => {
    const { repo, git, done, landIt, subjects } = setUp()
    const task = await done({ 'tax.js': 'new\n', 'cart.js': 'new\n' })
    git('update-index', flag, 'tax.js')
    put(repo, { 'tax.js': 'hidden\n' })
    const flags = git('ls-files', '-v')
    expect((await problemOf(landIt(task))).detail).toContain('tax.js')
    expect([read(repo, 'tax.js'), read(repo, 'cart.js'), subjects()]).toEqual(['hidden\n', 'cart\n', ['More']])
    expect(git('ls-files', '-v')).toBe(flags)
  })

  test.each([
    ['vendor', 'vendor/lib'],
    ['vendor/lib', 'vendor/lib'],
    ['vendor/lib/a.js', 'vendor/lib/a.js'],
  ])("the user's work in a submodule that the file %s replaces", async (name, detail) => {
    const { repo, git, commit, start, finish, landIt } = setUp()
    const lib = { cwd: join(repo, 'vendor/lib') }
    put(lib.cwd, { 'a.js': 'a\n' })
    gitOf(lib, 'init', '-q')
    gitOf(lib, 'add', '.')
    gitOf(lib, '-c', 'user.name=Test', '-c', 'user.email=test@example.invalid', 'commit', '-qm', 'Lib')
    commit({})
    const task = await start({})
    gitOf(task, 'rm', '-q', '--cached', 'vendor/lib')
    rmSync(join(task.cwd, 'vendor'), { recursive: true })
    put(task.cwd, { [name]: 'agent\n' })
    gitOf(task, 'add', '.')
    await finish(task)
    put(lib.cwd, { 'a.js': 'mine\n' })
    const tip = git('rev-parse', 'HEAD')
    const problem = await problemOf(landIt(task))
    expect([read(lib.cwd, 'a.js'), git('rev-parse', 'HEAD')]).toEqual(['mine\n', tip])
    expect(problem).toMatchObject({ reason: 'in-the-way', detail })
  })

  test('a rebase of the branch, an agent at work, a repository inside, and another machine', async () => {
    const { fleet, git, commit, start, finish, plan } = setUp()
    const task = await start({})
    const reason = async (one = task) => (await problemOf(plan(one))).reason
    expect(await reason()).toBe('land-too-early')
    put(task.cwd, { 'inner/a.js': 'a\n' })
    gitOf(task, 'init', '-q', 'inner')
    await finish(task)
    expect(await reason()).toBe('work-in-repository')
    rmSync(join(task.cwd, 'inner/.git'), { recursive: true })
    commit({ 'cart.js': 'more\n' })
    expect(() => git('rebase', '--exec', 'false', 'HEAD~')).toThrow('git')
    expect(await reason()).toBe('checkout-unfinished')
    git('rebase', '--abort')
    await start({}, { isolated: false })
    expect(await reason()).toBe('restore-at-work')
    expect(await reason(await fleet.state.patch(task, { machine: 'box' }))).toBe('lands-elsewhere')
  })
})

describe('hooks', () => {
  test("run in git's order, see the change, and may add to the message", async () => {
    const { box, git, commit, hook, done, landIt } = setUp({ '.gitignore': '.husky/_\n' })
    commit({ 'cart.js': 'more\n' })
    // As husky has them: in an ignored folder, which no worktree has.
    git('config', 'core.hooksPath', '.husky/_')
    const note = `echo $(basename $0) $(git branch --show-current) $(git diff --cached --name-only) >> ${box.root}/ran`
    for (const name of ['pre-commit', 'pre-merge-commit', 'post-commit']) hook(name, note, '.husky/_')
    hook('post-merge', 'echo Too late >&2; exit 1', '.husky/_')
    hook('commit-msg', 'printf "\\nChecked: yes\\n" >> "$1"', '.husky/_')
    const task = await done()
    git('-c', 'core.hooksPath=/dev/null', 'commit', '-qm', 'Moved', '--allow-empty')
    expect((await landIt(task)).warning).toBe('post-merge: Too late')
    expect(read(box.root, 'ran')).toBe(
      `pre-commit ${task.worktree.branch} tax.js\npre-merge-commit main tax.js\npost-commit main\n`,
    )
    expect(git('log', '-1', '--format=%B', 'HEAD^2')).toBe('Round the tax\n\nChecked: yes\n\n')
  })

  test.each([
    ['pre-commit', false],
    ['pre-commit', true],
    ['commit-msg', false],
    ['pre-merge-commit', false],
    ['reference-transaction', false],
  ])('a failing %s changes nothing (squash %s)', async (name, squash) => {
    const { git, hook, done, landIt, soil, everything, now } = setUp()
    hook(name, 'test -e "$(git rev-parse --git-common-dir)/strict" || exit 0; echo "tax.js: no tabs" >&2; exit 1')
    const task = await done({ 'tax.js': 'new\n', 'lib/new.js': 'new\n' })
    git('commit', '-qm', 'Moved', '--allow-empty')
    soil()
    put(task.worktree.repo, { '.git/strict': '' })
    const before = everything(task)
    expect((await problemOf(landIt(task, { squash }))).detail).toContain('tax.js: no tabs')
    expect(everything(task)).toEqual(before)
    const { landing, moving } = await now(task)
    expect([landing, moving]).toEqual([undefined, undefined])
  })

  test('what one rewrites is not landed unseen', async () => {
    const { hook, done, landIt, subjects } = setUp()
    hook('pre-commit', 'echo formatted > tax.js; git add tax.js')
    expect(await problemOf(landIt(await done()))).toMatchObject({ reason: 'hook-rewrote', detail: 'tax.js' })
    expect(subjects()).toEqual(['More'])
  })

  test('a branch that moves while one runs is not overwritten, and one that hangs can be cancelled', async () => {
    const { box, repo, git, hook, done, landIt, subjects } = setUp()
    hook('pre-commit', `touch ${box.root}/began; until rm ${box.root}/go 2>/dev/null; do sleep 0.05; done`)
    const task = await done()
    const whileItRuns = async (act) => {
      const stop = new AbortController()
      const refused = problemOf(landIt(task, { signal: stop.signal }))
      await vi.waitFor(() => rmSync(join(box.root, 'began')), { timeout: 60_000 })
      act(stop)
      return refused
    }
    const moved = await whileItRuns(() => (git('commit', '-qnm', 'Mine', '--allow-empty'), put(box.root, { go: '' })))
    expect(moved.reason).toBe('plan-changed')
    expect((await whileItRuns((stop) => stop.abort())).name).toBe('AbortError')
    expect([subjects(), read(repo, 'tax.js')]).toEqual([['Mine', 'More'], 'old\n'])
  })

  test.each([
    ['.githooks/pre-commit', ({ cwd }) => put(cwd, { '.githooks/pre-commit': 'exit 0\n' })],
    ['scripts/check.sh', ({ cwd }) => put(cwd, { 'scripts/check.sh': 'exit 0\n' })],
    ['.git/hooks/post-merge', (_task, hook) => hook('post-merge', 'true')],
    ['core.hooksPath', (task) => gitOf(task, 'config', 'core.hooksPath', '/dev/null')],
  ])('a change to %s needs consent', async (name, change) => {
    const { repo, hook, start, finish, plan, landIt, subjects } = setUp({ 'scripts/check.sh': 'true\n' })
    symlinkSync('../../scripts/check.sh', join(repo, '.git/hooks/pre-push'))
    const task = await start({})
    change(task, hook)
    await finish(task, { 'tax.js': 'new\n' })
    expect((await plan(task)).changedHooks).toContain(name)
    expect((await problemOf(landIt(task))).reason).toBe('hooks-changed')
    await landIt(task, { acceptHooks: true })
    expect(subjects()).toEqual(['Round the tax', 'More'])
  })
})

test('Undo is refused over an edit or an ignored file, and once the landing is built on or pushed', async () => {
  const { box, repo, git, commit, start, finish, landIt, undo } = setUp()
  git('init', '-q', '--bare', join(box.root, 'origin'))
  git('remote', 'add', 'origin', join(box.root, 'origin'))
  git('push', '-qu', 'origin', 'main')
  const task = await start({})
  rmSync(join(task.cwd, 'cart.js'))
  const { commit: landed } = await landIt(await finish(task, { 'tax.js': 'new\n', '.gitignore': 'cart.js\n' }))
  expect(git('ls-remote', 'origin')).not.toContain(landed)
  put(repo, { 'tax.js': 'mine\n', 'cart.js': 'ignored\n' })
  expect(await problemOf(undo(task))).toMatchObject({ reason: 'in-the-way', detail: 'cart.js, tax.js' })
  commit({})
  expect(await problemOf(undo(task))).toMatchObject({ reason: 'landing-built-on', detail: 'main' })
  git('reset', '-q', '--hard', landed)
  git('push', '-q')
  expect(await problemOf(undo(task))).toMatchObject({ reason: 'landing-pushed', detail: 'origin/main' })
})

test('cleaning up asks about work that is nowhere else, keeps every commit, and leaves Undo whole', async () => {
  const { fleet, git, ask, now, finish, landIt, undo } = setUp()
  const all = await ask({}, {}, [{}, {}, {}])
  await Promise.all(all.map(({ started }) => started))
  const [best, loser, slow] = await Promise.all(all.map(({ task }) => now(task)))
  gitOf(loser, 'commit', '-qm', 'Worse', '--allow-empty')
  await finish(loser, { 'draft.js': 'draft\n' })
  await landIt(await finish(best, { 'tax.js': 'new\n' }))
  const found = await leftovers(fleet, best)
  expect(found.map(({ isAtWork, loss }) => [isAtWork, loss?.paths[0].path, loss?.commitCount])).toEqual([
    [false, undefined, undefined],
    [false, 'draft.js', 1],
    [true, undefined, undefined],
  ])
  expect((await problemOf(clearAway(fleet, loser, {}))).reason).toBe('unmerged-work')
  expect((await problemOf(clearAway(fleet, slow, {}))).reason).toBe('still-at-work')
  const [kept] = await clearAway(fleet, loser, { discardWork: found[1].loss.stamp })
  expect(git('log', '-1', '--format=%s', kept)).toBe('Worse\n')
  expect([await clearAway(fleet, slow, { force: true }), await clearAway(fleet, best, {})]).toEqual([[], []])
  expect([git('branch'), existsSync(loser.cwd), await leftovers(fleet, best)]).toEqual(['* main\n', false, []])
  await undo(best)
  expect(git('show', 'main:tax.js', `${best.worktree.branch}:tax.js`)).toBe('old\nnew\n')
})

test('what the set-up made is no loss, until it is changed', async () => {
  const { fleet, done } = setUp({ '.gitignore': 'packages\ndb\n' })
  const task = await done({}, { setUp: 'mkdir packages db; echo a > packages/a; echo b > db/b; echo c > cart.js' })
  const lost = async () => (await leftovers(fleet, task))[0].loss?.paths.map(({ path }) => path)
  expect(await lost()).toBeUndefined()
  put(task.cwd, { 'db/results.csv': '1\n', 'cart.js': 'd\n' })
  expect(await lost()).toEqual(['cart.js', 'db/'])
})

test('a verdict that was stale does not hold again when the worktree has gone', async () => {
  const { fleet, done, landIt, now, standing } = setUp()
  const task = await done(undefined, { check: 'grep new tax.js' })
  await serveChecks(fleet)
  put(task.cwd, { 'tax.js': 'spoiled\n' })
  await landIt(task, { reviewed: (await beginReview(fleet, await now(task))).snapshot })
  await clearAway(fleet, await now(task), {})
  expect((await standing(task)).check.stale).toEqual({ paths: ['tax.js'] })
})
