/** Each test has a real repository, named for its oddity. What the agent and the user do is a line of shell. */
import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { restoreOf } from '#shared/changes.ts'
import { defaultSettings } from '#shared/settings.ts'
import { problemOf, sandbox } from '#testing/reading.ts'
import { Fleet } from '../fleet.ts'
import { chunksOf } from '../git/patch.ts'
import { baselineOf } from '../git/repository.ts'
import { keep, keptOf } from '../kept.ts'
import { HERE } from '../machine.ts'
import { taskDetail } from '../task-detail.ts'
import { deleteOldSnapshots } from './expiry.ts'
import { restore, restoresOf } from './restore.ts'
import { beginRound, diffOf, endRound } from './rounds.ts'
import { LIMITS } from './snapshot.ts'

vi.setConfig({ testTimeout: 60_000 })

const COMMIT = 'git add -A; git commit -qm Step'

async function repository(oddity, script, inside = '') {
  const box = sandbox()
  const root = join(box.root, oddity)
  mkdirSync(root)
  box.file('.gitconfig', '[user]\nname = T\nemail = t@example.invalid\n[protocol "file"]\nallow = always\n')
  const env = { ...box.env, HOME: box.root }
  const sh = (line) => execFileSync('sh', ['-ec', line], { cwd: root, env, encoding: 'latin1', stdio: 'pipe' })
  sh(`git init -q; ${script}`)
  const fleet = new Fleet(() => ({ ...defaultSettings(), homeDir: join(box.root, 'herdr') }))
  const cwd = join(root, inside)
  const task = {
    taskId: 't1',
    name: 'one',
    kind: 'pi',
    role: 'worker',
    cwd,
    createdAt: 1,
    updatedAt: 1,
    artifactDir: join(box.root, 'herdr/tasks/t1'),
    baseline: (await baselineOf(HERE, cwd)).baseline,
    state: { phase: 'ended', outcome: 'completed' },
  }
  const changes = async (round, maxBytes = 100_000) => (await diffOf(HERE, task, maxBytes, round)).changes
  const begin = async (how) => Object.assign(task, { snapshots: await beginRound(HERE, task, how), promptedAt: 1 })
  const end = async (times) => Object.assign(task, { snapshots: await endRound(HERE, task, times) })
  const round = async (work) => {
    await begin()
    sh(work)
    await end()
    return changes()
  }
  const put = (path, how) => restore(fleet, task, [{ path, ...how }])
  return { box, root, sh, fleet, task, changes, begin, end, round, put }
}

const rows = ({ files }) => files.map(({ path, change, added, removed }) => `${change} ${path} +${added} -${removed}`)
const lost = ({ overwritten }) => overwritten.map(({ path, staged }) => (staged ? `${path} (staged)` : path))
const reasonOf = async (promise) => (await problemOf(promise)).reason

test('work that was overwritten, checked out or deleted is named, and comes back after history is rewritten', async () => {
  const { sh, round, put, changes } = await repository(
    'dirty-in-five-ways',
    `for f in a b c spared cut; do seq 20 >$f; done; ${COMMIT}
     for f in a b c spared new moved; do echo mine $f >>$f; done; sed -i 5d cut; chmod 600 new`,
  )
  const found = await round('echo x >a; git checkout -q b cut; rm c new; sed -i 1d spared; mv moved there')
  expect(lost(found)).toEqual(['a', 'b', 'c', 'cut', 'new'])
  expect(rows(found)).toContain('changed spared +0 -1')

  sh(`git checkout -q --orphan other; git rm -qrf .; echo later >a; ${COMMIT}
      git for-each-ref --format='%(refname)' | grep -v other | xargs -n1 git update-ref -d
      git reflog expire --expire=now --all; git gc -q --prune=now`)
  expect(await changes()).toEqual(found)
  const index = sh('cat .git/index')
  const [{ keptPath }] = await put('a')
  await put('a')
  await put('new')
  expect([sh('tail -1 a'), readFileSync(keptPath, 'utf8'), sh('stat -c %a new')]).toEqual([
    'mine a\n',
    'later\n',
    '600\n',
  ])
  await put('a', { undo: true })
  await put('new', { undo: true })
  expect([sh('cat a; ls'), sh('cat .git/index')]).toEqual(['later\na\nthere\n', index])
  expect(await reasonOf(put('a', { undo: true }))).toBe('nothing-to-undo')
  expect(await reasonOf(put('../outside'))).toBe('not-changed')
})

test('restores at once count as one, which one undo takes back', async () => {
  const { sh, round, put } = await repository('restored-at-once', 'echo mine >a')
  await round('echo theirs >a')
  await Promise.all([put('a'), put('a'), put('a')])
  await put('a', { undo: true })
  expect([sh('cat a'), await reasonOf(put('a', { undo: true }))]).toEqual(['theirs\n', 'nothing-to-undo'])
})

test('a restore that was cut short just after it had written the file can be undone', async () => {
  const { sh, round, put } = await repository('cut-short', 'echo mine >a; chmod 600 a')
  await round('echo theirs >a')
  vi.spyOn(HERE, 'chmod').mockRejectedValueOnce(new Error('killed'))
  await expect(put('a')).rejects.toThrow('killed')
  expect(sh('cat a')).toBe('mine\n')
  await put('./a', { undo: true })
  expect(sh('cat a')).toBe('theirs\n')
})

test('work is not called restored once the older, staged version has been restored over it', async () => {
  const { fleet, task, round, put } = await repository(
    'both-lost',
    `echo 1 >a; ${COMMIT}; echo 2 >a; git add a; echo 3 >a`,
  )
  const { overwritten } = await round('git reset -q --hard')
  const missingAfter = async (how) => {
    await put('a', how)
    const restores = await restoresOf(fleet, task)
    return lost({ overwritten: overwritten.filter((work) => !restoreOf(work, restores)) })
  }
  expect([await missingAfter(), await missingAfter({ staged: true }), await missingAfter()]).toEqual([
    ['a (staged)'],
    ['a'],
    [],
  ])
})

test('nothing is restored while another task is at work in the folder', async () => {
  const { fleet, task, round, put } = await repository('shared', 'echo mine >a')
  await round('echo theirs >a')
  const other = { ...task, taskId: 't2', name: 'two', state: { phase: 'working', status: 'working' } }
  await fleet.state.edit((edit) => edit.put(other))
  expect(await problemOf(put('a'))).toMatchObject({ reason: 'restore-at-work', name: 'two' })
})

test('a diff names the task that was at work in the folder at the same time, and not one that came later', async () => {
  const { sh, fleet, task, begin, end } = await repository('two-at-once', '')
  const other = async (taskId) => {
    const begun = { ...task, taskId, name: taskId, snapshots: undefined, promptedAt: undefined }
    Object.assign(begun, { snapshots: await beginRound(HERE, begun), promptedAt: 1 })
    sh(`echo 1 >${taskId}`)
    const snapshots = await endRound(HERE, begun)
    await fleet.state.edit((edit) => edit.put({ ...begun, snapshots }))
  }
  await other('before')
  await begin()
  await other('during')
  await end()
  await other('after')
  expect((await taskDetail(fleet, task)).changes).toMatchObject({ files: [{ path: 'during' }], alongside: ['during'] })
})

test('a repository that git cannot read does not pass for no repository', async () => {
  const { box, root, sh } = await repository('damaged', `echo 1 >a; ${COMMIT}`)
  sh('echo damaged >.git/index')
  expect(await reasonOf(baselineOf(HERE, root))).toBe('snapshot-failed')
  expect(await baselineOf(HERE, box.root)).toEqual({ kind: 'no-repository' })
})

test('a staged version that differs from the file is kept, and committing work does not lose it', async () => {
  const { sh, round, put } = await repository(
    'half-staged',
    `echo 1 >a; echo 1 >b; ${COMMIT}; echo staged >a; echo staged >b; git add .; echo unstaged >a; echo unstaged >b`,
  )
  const found = await round('git reset -q a; git commit -qm Theirs; git gc -q --prune=now')
  expect([rows(found), lost(found)]).toEqual([[], ['a (staged)']])
  await put('a', { staged: true })
  expect(sh('cat a')).toBe('staged\n')
})

test("edits between rounds are the user's, and the agent may rewrite its own", async () => {
  const { sh, round, changes, put } = await repository('edited-between', `seq 20 >both; ${COMMIT}`)
  await round('echo first >own; echo x >undone; sed -i s/^1$/one/ both')
  sh('echo mine >between; echo mine >>both')
  const found = await round('echo second >own; rm undone; sed -i s/^2$/two/ both')
  expect([rows(found), lost(found)]).toEqual([['changed both +2 -2', 'added own +1 -0'], []])
  expect(rows(await changes(2))).toEqual(['changed both +1 -1', 'changed own +1 -1', 'deleted undone +0 -1'])
  expect((await round('git checkout -q both')).overwritten).toEqual([{ path: 'both', round: 3, canRestore: true }])
  await put('both')
  expect(sh('sed -n "2p;21p" both')).toBe('two\nmine\n')
})

test("a round that was typed into the pane is told from the user's edits by the files' times", async () => {
  const { root, sh, round, end, changes } = await repository('typed-into', `echo 1 >a; ${COMMIT}`)
  await round('echo 2 >a')
  sh('echo mine >before; sleep 0.05; echo theirs >after')
  const promptedAt = statSync(join(root, 'before')).ctimeMs + 1
  await end({ promptedAt })
  sh('echo mine >later')
  await end({ promptedAt })
  expect(await changes(2)).toMatchObject({ files: [{ path: 'after' }], isApproximate: true, rounds: 2 })
})

test('what is written between the end of a round and the first look is set apart', async () => {
  const { root, sh, begin, end, changes } = await repository('looked-at-late', '')
  await begin()
  sh('echo theirs >during; sleep 0.05; echo mine >later')
  await end({ endedMs: statSync(join(root, 'during')).ctimeMs })
  expect((await changes()).files).toMatchObject([{ changedLater: undefined }, { path: 'later', changedLater: true }])
})

test('a round that is noticed before anything has changed is exact', async () => {
  const { sh, round, begin, end, changes } = await repository('noticed-at-once', `echo 1 >a; ${COMMIT}`)
  await round('echo 2 >a')
  await begin({ sinceMs: 0 })
  sh('echo 3 >a')
  await end()
  expect(await changes(2)).toMatchObject({ files: [{ path: 'a' }], isApproximate: false })
})

test('tasks that start together share one store, and our own folder is never in a snapshot', async () => {
  const { root, sh, task } = await repository('home-folder', 'echo 1 >a')
  const tasks = ['t1', 't2', 't3', 't4', 't5'].map((taskId) => ({
    ...task,
    taskId,
    artifactDir: join(root, 'tasks', taskId),
  }))
  const begun = await Promise.all(tasks.map((each) => beginRound(HERE, each)))
  sh('echo 2 >a')
  const { changes } = await diffOf(HERE, { ...tasks[0], snapshots: begun[0] }, 10_000)
  expect([new Set(begun.map(({ store }) => store)).size, rows(changes), changes.dirtyAtStart]).toEqual([
    1,
    ['changed a +1 -1'],
    ['a'],
  ])
})

test('a rename, binaries, a mode and a link each say what they are, and a huge file crowds nothing out', async () => {
  const { round } = await repository(
    'every-kind',
    `seq 60 >old; printf '\\0a' >gone.bin; printf '\\0b' >pic.bin; echo x >run; echo y >swap; echo z >z; ${COMMIT}`,
  )
  const { files, truncated } = await round(
    `mv old new; rm gone.bin swap; printf '\\0cd' >pic.bin; chmod +x run; ln -s /nowhere swap; seq 99999 >lock; echo Z >z`,
  )
  expect(truncated).toBe(true)
  expect(files).toMatchObject([
    { path: 'gone.bin', change: 'deleted', hidden: 'binary', bytes: { before: 2 } },
    { path: 'lock', change: 'added', added: 99_999, hidden: 'too-long', untracked: true },
    { path: 'new', change: 'renamed', from: 'old', added: 0, removed: 0, hidden: undefined },
    { path: 'pic.bin', change: 'changed', hidden: 'binary', bytes: { before: 2, after: 3 } },
    { path: 'run', mode: { before: '100644', after: '100755' } },
    { path: 'swap', mode: { after: '120000' } },
    { path: 'z', added: 1, removed: 1, hidden: undefined },
  ])
})

test('odd names are listed and restored, in a repository without a commit, from a subfolder', async () => {
  const names = ['-rf', ':(glob)*', 'a\tb "商"', 'line\nbreak', 'sub/x y ']
  const make = `for f in ${names.map((name) => `'${name}'`).join(' ')} "$(printf 'z\\377')"; do echo "$1" >"./$f"; done`
  const { sh, round, put, task } = await repository('no: "commit"', `mkdir sub; set mine; ${make}`, 'sub')
  const found = await round(`set 'diff --git a/x b/x'; ${make}`)
  expect(lost(found)).toEqual([...names, 'z\uFFFD'])
  expect(chunksOf((await diffOf(HERE, task, 100_000)).patch)).toMatchObject(
    found.files.map(({ path }) => ({ path, text: expect.stringContaining('-mine\n+diff --git a/x b/x\n') })),
  )
  for (const path of lost(found)) await put(path)
  expect(sh('find . -name .git -prune -o -type f -exec cat {} +')).toBe('mine\n'.repeat(6))
})

test("looking runs none of the repository's programs and writes nothing in it, and bytes stay as they are", async () => {
  const { box, sh, round, put } = await repository(
    'hooked-and-filtered',
    `printf '*.txt text eol=crlf\\n*.sec filter=x diff=x\\n' >.gitattributes; printf 'a\\r\\nb\\r\\n' >crlf.txt
     echo 1 >a.sec; echo 1 >b.sec; ${COMMIT}; printf 'mine\\r\\n' >>crlf.txt; echo 2 >a.sec; touch -d 2001-01-01 b.sec
     printf '#!/bin/sh\\necho $0 >>%s/ran\\n' "$HOME" >.git/spy; chmod +x .git/spy; mkdir -p .git/hooks
     for h in post-index-change reference-transaction post-checkout; do cp .git/spy .git/hooks/$h; done
     for k in core.fsmonitor filter.x.clean filter.x.smudge filter.x.process diff.x.textconv diff.external
     do git config $k "$PWD/.git/spy"; done; git config filter.x.required true`,
  )
  const listing = () => sh('find .git -type f -exec cksum {} + | sort')
  const before = listing()
  const found = await round(`printf 'a\\r\\nb\\r\\n' >crlf.txt; echo 3 >a.sec`)
  expect([rows(found), lost(found)]).toEqual([
    ['changed a.sec +1 -1', 'changed crlf.txt +0 -1'],
    ['a.sec', 'crlf.txt'],
  ])
  await put('crlf.txt')
  await put('a.sec')
  expect([sh('cat crlf.txt a.sec'), listing()]).toEqual(['a\r\nb\r\nmine\r\n2\n', before])
  expect(existsSync(join(box.root, 'ran'))).toBe(false)
})

test('the files of a submodule and of a nested repository are covered', async () => {
  const { sh, round, put } = await repository(
    'with-submodule',
    `git init -q ../lib; (cd ../lib; echo 1 >a; ${COMMIT}); git submodule -q add ../lib lib
     git submodule -q add ../lib unused; ${COMMIT}; git submodule -q deinit unused
     echo mine >>lib/a; git init -q nested; echo mine >nested/b`,
  )
  expect(lost(await round('git -C lib checkout -q a; rm -rf nested'))).toEqual(['lib/a', 'nested/b'])
  await put('lib/a')
  await put('nested/b')
  expect(sh('cat lib/a nested/b')).toBe('1\nmine\nmine\n')
})

test('a restore neither follows a link nor removes a folder', async () => {
  const { sh, round, put } = await repository(
    'swapped',
    `mkdir d ../out; echo 1 >d/a; echo 2 >f; echo 3 >../out/a; ${COMMIT}`,
  )
  const found = await round('rm -r d f; ln -s ../out d; mkdir f; echo 4 >f/b')
  expect(rows(found)).toEqual(['added d +1 -0', 'deleted d/a +0 -1', 'deleted f +0 -1', 'added f/b +1 -0'])
  expect([await reasonOf(put('d/a')), await reasonOf(put('f'))]).toEqual(['restore-blocked', 'restore-blocked'])
  expect(sh('cat ../out/a f/b')).toBe('3\n4\n')
})

test('large and ignored files are marked as not kept, and a new ignore rule deletes nothing', async () => {
  const { round, put } = await repository(
    'large-and-ignored',
    `printf '.env\\nlog\\n' >.gitignore; ${COMMIT}; echo 1 >.env; echo 1 >log; echo 1 >notes
     truncate -s ${LIMITS.fileBytes + 1} big still`,
  )
  const found = await round(`printf 'log\\nnotes\\n' >.gitignore; echo 2 >log; echo small >big`)
  expect(found.files).toMatchObject([
    { path: '.env', change: 'changed', hidden: 'not-kept' },
    { path: '.gitignore' },
    { path: 'big', change: 'changed', hidden: 'not-kept', bytes: { before: LIMITS.fileBytes + 1, after: 6 } },
  ])
  expect(found.overwritten).toEqual([{ path: 'big', round: 1, canRestore: false }])
  expect([await reasonOf(put('big')), await reasonOf(put('.env'))]).toEqual(['not-kept', 'not-kept'])
})

const stored = ({ sh, task }) => sh(`git --git-dir '${task.snapshots.store}' cat-file --batch-all-objects --batch`)

test('what was ignored is not copied when the agent removes the rule, nor once the rule is back', async () => {
  const repo = await repository('rule-removed', `echo .env >.gitignore; ${COMMIT}; echo SECRET >.env`)
  expect(rows(await repo.round('rm .gitignore'))).toEqual(['changed .env +0 -0', 'deleted .gitignore +0 -1'])
  repo.sh('git checkout -q .gitignore')
  await repo.round('echo SECRET too >>.env')
  expect([rows(await repo.changes(2)), stored(repo).includes('SECRET')]).toEqual([[], false])
})

test('what is no longer ignored when a round begins is covered', async () => {
  const { sh, round, put } = await repository('rule-gone', `echo notes >.gitignore; ${COMMIT}; echo mine >notes`)
  await round('rm .gitignore')
  expect(lost(await round('echo theirs >notes'))).toEqual(['notes'])
  await put('notes')
  expect(sh('cat notes')).toBe('mine\n')
})

test('a new file is new, though its folder had only ignored ones', async () => {
  const { round } = await repository('only-logs', `echo '*.log' >.gitignore; ${COMMIT}; mkdir -p a/b; touch a/b/c.log`)
  expect(rows(await round('echo 1 >a/b/new'))).toEqual(['added a/b/new +1 -0'])
})

test.each([
  ['code/my [shop]', ['.profile', 'code/my [shop]/a']],
  ['', ['.profile']],
])('in a repository of dotfiles, a task in "~/%s" copies no untracked file from elsewhere', async (inside, covered) => {
  const repo = await repository(
    'dotfiles',
    `echo 1 >.profile; ${COMMIT}; mkdir -p .ssh 'code/my [shop]' code/other; echo mine >>.profile
     echo SECRET >.ssh/key; echo SECRET >code/other/a; echo mine >'code/my [shop]/a'`,
    inside,
  )
  vi.stubEnv('HOME', repo.root)
  onTestFinished(() => void vi.unstubAllEnvs())
  expect(lost(await repo.round(`rm .profile code/my*/a`))).toEqual(covered)
  expect(stored(repo).includes('SECRET')).toBe(false)
})

test.each([
  ['its repository', 'rm -rf .git a'],
  ['the whole folder', 'rm -rf "$PWD"'],
])('work comes back after the agent has removed %s', async (_what, work) => {
  const { root, sh, round, put } = await repository('removed', `echo 1 >a; ${COMMIT}; echo mine >>a`)
  expect(lost(await round(work))).toEqual(['a'])
  mkdirSync(root, { recursive: true })
  await put('a')
  expect(sh('cat a')).toBe('1\nmine\n')
})

test('a look at an agent at work leaves nothing in the store, and nothing is restored under it', async () => {
  const { sh, task, begin, changes, put } = await repository(
    'sha256',
    `rm -rf .git; git init -q --object-format=sha256; echo 1 >a`,
  )
  await begin()
  task.state = { phase: 'working', status: 'working' }
  const inStore = () => new Set(readdirSync(task.snapshots.store, { recursive: true }))
  const before = inStore()
  sh('echo 2 >a')
  expect(await changes()).toMatchObject({ files: [{ path: 'a' }], overwritten: [{ path: 'a' }], isApproximate: false })
  expect([inStore(), await reasonOf(put('a'))]).toEqual([before, 'restore-at-work'])
})

test('a task that began without snapshots is compared with its commit, and has them from its next round', async () => {
  const { sh, task, changes, begin, end, put } = await repository(
    'from-0.1.0',
    `echo 1 >a; echo 1 >b; ${COMMIT}; echo mine >b`,
  )
  task.promptedAt = 1
  sh('echo 2 >a; git commit -qm Theirs a; echo 1 >new')
  const old = (await changes()).files
  expect(old.map(({ path, dirtyAtStart }) => `${path} ${dirtyAtStart}`)).toEqual(['a false', 'b true', 'new false'])
  sh('echo mine >between')
  await begin({ changedPaths: old.map(({ path }) => path) })
  sh('echo 3 >b; echo 2 >new')
  await end()
  const found = await changes()
  expect([found.files.map(({ path }) => path), lost(found)]).toEqual([['a', 'b', 'new'], ['b']])
  expect(await reasonOf(put('a'))).toBe('not-kept')
})

test('the diff that 0.1.0 kept of a finished task is still read', async () => {
  const { box, fleet, task } = await repository('finished-by-0.1.0', '')
  const file = {
    path: 'a',
    added: 1,
    removed: 0,
    dirtyAtStart: false,
    untracked: true,
    lines: [{ sign: '+', text: '1' }],
  }
  box.file('herdr/tasks/t1/harvest.json', JSON.stringify({ changes: { files: [file], truncated: false } }))
  expect((await taskDetail(fleet, { ...task, promptedAt: 1 })).changes.files).toEqual([{ ...file, change: 'added' }])
})

test("a month after closing, snapshots go and the diff stays, unless they have the only copy of the user's work", async () => {
  const { sh, fleet, task, round, put } = await repository('closed-long-ago', 'echo mine >a')
  await keep(fleet, task, { changes: await round('echo 2 >a') })
  await fleet.state.edit((edit) => edit.put({ ...task, state: { phase: 'closed', closedAt: 0 } }))
  const refsAfter = async (days) => {
    await deleteOldSnapshots(fleet, days * 86_400_000)
    return sh(`git --git-dir '${task.snapshots.store}' for-each-ref`)
  }
  expect(await refsAfter(31)).not.toBe('')
  const [{ keptPath }] = await put('a')
  expect(await refsAfter(29)).not.toBe('')
  expect(await refsAfter(31)).toBe('')
  expect([rows((await keptOf(fleet, task)).changes), existsSync(keptPath)]).toEqual([['changed a +1 -1'], true])
  expect(await reasonOf(restore(fleet, await fleet.task('t1'), [{ path: 'a' }]))).toBe('snapshots-deleted')
})
