import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { zstdCompressSync } from 'node:zlib'
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { CHILD_ID, ClaudeBuilder, CodexBuilder, OpencodeBuilder, SESSION_ID } from '#testing/agent-builders.ts'
import { withEveryView } from '#testing/every-view.ts'
import { holds } from '#testing/properties.ts'
import { codesOf, problemOf, read, readPath, rowsOf, sandbox } from '#testing/reading.ts'
import { DATA, HAS_DATA } from '#testing/sandbox.ts'
import { editsOf } from '../../views/edits.ts'
import { factsOf } from '../../views/facts.ts'
import { lastRound } from '../../views/round.ts'
import { outputText, ownText } from '../../views/texts.ts'
import { Log, readExcerpt } from '../log.ts'
import { isLeftBehind } from '../model/branches.ts'

const open = (built) => read(built.text())
const endings = (log) => rowsOf(log, 'turn').map(({ ending }) => ending)
const texts = (log, kind) => rowsOf(log, kind).map((row) => ownText(log, row))
const commands = (log) => rowsOf(log, 'call').filter(({ does }) => does === 'shell')
const outcomes = (rows) => rows.map(({ outcome }) => outcome)
const current = (log) => rowsOf(log, 'prompt').flatMap((row) => (isLeftBehind(log.session, row) ? [] : row.preview))
const linesOf = (log) => Array.from({ length: log.lineCount }, (_, position) => `${log.line(position)}\n`)

describe.skipIf(!HAS_DATA)('what the real agents wrote, where ../shared/data is present', () => {
  const folder = join(DATA, 'agents')
  const [names, ...lines] = (HAS_DATA ? readFileSync(join(folder, 'CASES.tsv'), 'utf8') : '')
    .split('\n')
    .map((line) => line.split('\t'))
  const cases = lines
    .filter(([file]) => file)
    .map((cells) => Object.fromEntries(names.map((name, index) => [name, cells[index]])))

  function howItEnded(log) {
    const { ending } = lastRound(log).final
    if (ending === 'error') return `error ${rowsOf(log, 'error').at(-1).detail.replace('HTTP ', '')}`
    if (ending !== 'aborted') return ending
    return outcomes(rowsOf(log, 'call')).includes('rejected') ? 'denied' : 'interrupted'
  }

  test.each(cases)('$kind: $case agrees with CASES.tsv', async (row) => {
    const log = await readPath(join(folder, row.file))
    const { header, totals, charges } = log.session
    const written = charges.reduce((sum, { cacheWriteTokens }) => sum + cacheWriteTokens, 0)
    const facts = factsOf(log.session)
    expect(row).toMatchObject({
      kind: header.format,
      session_id: header.id,
      turns: `${totals.turns}`,
      tool_calls: `${totals.calls}`,
      failed_commands: `${facts.processFailures}`,
      input_tokens_without_cached: `${totals.inputTokens - written}`,
      cache_read_tokens: `${totals.cachedTokens}`,
      cache_write_tokens: `${written}`,
      output_tokens: `${totals.outputTokens}`,
      ended: howItEnded(log),
      final_answer: row.ended === 'completed' ? lastRound(log).final.text : '',
    })
    expect(rowsOf(log, 'prompt')).toHaveLength(totals.turns)
    expect(facts).toMatchObject({ findings: [], inBackground: 0, interrupted: false })
    expect([facts.kind === 'subagent', lastRound(log).hasBackgroundWork]).toEqual([
      row.case === 'subagent-child',
      false,
    ])
    expect([rowsOf(log, 'note'), await withEveryView(join(folder, row.file))]).toEqual([[], {}])
  })

  test("opencode's database gives the same sessions as its exports", async () => {
    const path = sandbox().file('opencode.db', '')
    using db = new DatabaseSync(path)
    db.exec(readFileSync(join(folder, 'opencode/opencode.db.sql'), 'utf8'))
    for (const { file, session_id } of cases.filter(({ kind }) => kind === 'opencode')) {
      expect((await readPath(join(path, session_id))).session).toEqual((await readPath(join(folder, file))).session)
    }
  })
})

describe.each([
  { agent: 'Codex', start: () => new CodexBuilder() },
  { agent: 'an older Codex', start: () => new CodexBuilder({ older: true }) },
  { agent: 'Claude Code', start: () => new ClaudeBuilder() },
  { agent: 'opencode', start: () => new OpencodeBuilder() },
])('a transcript of $agent', ({ start }) => {
  const task = () =>
    start()
      .prompt('Fix it')
      .bash('make', 'error: no rule', 2)
      .edit('a.js', 'old', 'new')
      .bash('make', 'ok')
      .answer('Fixed', 'It passes')
      .turn('Sure?', 'Yes')

  test('has each prompt, answer and command once, and no damage', async () => {
    const log = await open(task())
    expect([endings(log), codesOf(log), rowsOf(log, 'note')]).toEqual([['completed', 'completed'], [], []])
    expect(['prompt', 'thinking', 'answer'].map((kind) => texts(log, kind))).toEqual([
      ['Fix it', 'Sure?'],
      ['It passes'],
      ['Fixed', 'Yes'],
    ])
    expect(commands(log)).toMatchObject([
      { subject: 'make', outcome: 'exit', detail: '2', tellingLine: 'error: no rule', passedAt: commands(log)[1].id },
      { subject: 'make', outcome: 'ok' },
    ])
    expect(outputText(log, commands(log)[1])).toBe('ok')
    expect(await editsOf(log)).toMatchObject([{ path: '/home/dev/shop/a.js', kind: 'edited', added: 1, removed: 1 }])
    expect(lastRound(log)).toMatchObject({ prompt: 'Sure?', final: { text: 'Yes', ending: 'completed' } })
    expect(await withEveryView(sandbox().file('log', task().text()))).toEqual({})
  })

  test('counts each request once, with its cache and reasoning', async () => {
    const { totals, charges, requests } = (await open(task())).session
    expect(totals).toMatchObject({ calls: 3, inputTokens: 500, cachedTokens: 5000, outputTokens: 75 })
    expect(charges).toMatchObject([
      { model: 'demo', provider: 'scripted', requests: 4, cacheWriteTokens: 120 },
      { model: 'demo', provider: 'scripted', requests: 1, cacheWriteTokens: 30 },
    ])
    expect(requests.spans.map((span) => span.start < span.end && span.contextTokens)).toEqual(Array(5).fill(1100))
  })

  test('tells an error from an answer, with its status', async () => {
    const log = await open(start().turn('Old', 'Old answer').prompt('Go').bash('ls').error(401))
    expect(lastRound(log).final).toEqual({ text: '', ending: 'error', error: '401 Bad key' })
    expect(rowsOf(log, 'error')).toMatchObject([{ outcome: 'model-error', detail: 'HTTP 401' }])
  })

  test('tells an interruption from a denial, and neither is a failure', async () => {
    const log = await open(start().prompt('Go').interrupt('sleep 9').prompt('Remove it').deny('rm a'))
    const calls = rowsOf(log, 'call')
    expect([endings(log), factsOf(log.session).failures]).toEqual([['aborted', 'aborted'], 0])
    expect([calls[0], calls.at(-1)]).toMatchObject([{ outcome: 'cancelled' }, { subject: 'rm a', outcome: 'rejected' }])
  })

  test('ties a subagent to its call, and is not done before that has reported', async () => {
    const built = start().prompt('Go')
    const child = await open(built.delegate('Count').answer('Three'))
    expect(factsOf(child.session)).toMatchObject({ kind: 'subagent', parentId: built.id, findings: [] })
    expect(texts(child, 'prompt')).toEqual(['Count'])
    expect(lastRound(await open(built)).hasBackgroundWork).toBe(true)
    const log = await open(built.report('Three').answer('It has three'))
    const { id } = child.session.header
    expect(rowsOf(log, 'call')).toMatchObject([{ does: 'delegate', subject: 'counter', outcome: 'ok', childIds: [id] }])
    expect(rowsOf(log, 'report')).toMatchObject([{ preview: 'Three', senderId: id }])
    expect(lastRound(log)).toMatchObject({ hasBackgroundWork: false, final: { text: 'It has three' } })
  })

  test('is never completed without its whole answer, wherever it is cut off at either end', async () => {
    const log = await open(start().prompt('Go').bash('ls').answer('Done', 'Thinking'))
    const lines = linesOf(log)
    const finalOf = (part) => lastRound(readExcerpt(Buffer.from(part), log.format)).final
    const early = lines.map((_, count) => finalOf(lines.slice(0, count + 1).join('')))
    expect(new Set(early.filter((final) => final?.ending).map(({ text }) => text))).toEqual(new Set(['Done']))
    const text = lines.join('')
    expect(finalOf(text.slice(text.lastIndexOf('Thinking')))).toMatchObject({ text: 'Done', ending: 'completed' })
  })

  test('gives the same model for any split of its bytes, also from a snapshot', async () => {
    const built = task().prompt('More')
    built.delegate('Count')
    const bytes = Buffer.from(linesOf(await open(built.report('Three').error(429))).join(''))
    const { session } = await read(bytes)
    await holds(
      fc.asyncProperty(fc.array(fc.integer({ min: 1, max: bytes.length }), { maxLength: 4 }), async (cuts) => {
        const box = sandbox()
        let log, snapshot
        for (const cut of [...cuts.toSorted((a, b) => a - b), bytes.length]) {
          log = await Log.open({ path: box.file('log', bytes.subarray(0, cut)) }, { snapshot })
          await log.read({ settled: false })
          snapshot = log.snapshot()
          log.close()
        }
        expect(log.session).toEqual(session)
      }),
      20,
    )
  })

  test('survives any field being something else', async () => {
    const built = task().prompt('More')
    built.delegate('Count')
    const text = JSON.stringify(built.report('Three').deny('rm').error(429).messages ?? built.records)
    const junk = fc.constantFrom(null, 7, '', [], [null], {}, { toString: 1 }, true)
    await holds(
      fc.asyncProperty(
        fc.integer({ min: 0, max: 20 }),
        fc.integer({ min: 5, max: 60 }),
        junk,
        async (from, every, value) => {
          let count = from
          const changed = JSON.parse(text, (key, old) => (key !== '' && ++count % every === 0 ? value : old))
          built[built.messages ? 'messages' : 'records'] = changed
          await expect(withEveryView(sandbox().file('log', built.text()))).resolves.toBeDefined()
        },
      ),
      25,
    )
  })
})

describe('Codex', () => {
  const RUNNING = 'Chunk ID: 1\nWall time: 10 seconds\nProcess running with session ID 7\nOutput:\n'

  test('a command that outlives its call has not passed, and fails when it ends badly', async () => {
    const built = new CodexBuilder({ older: true }).prompt('Go').call('exec_command', { cmd: 'make' }, RUNNING)
    expect(outcomes(commands(await open(built)))).toEqual(['background'])
    built.call('write_stdin', { session_id: 7 }, 'Chunk ID: 2\nProcess exited with code 2\nOutput:\nerror: no rule')
    expect(commands(await open(built))).toMatchObject([{ outcome: 'exit', detail: '2', tellingLine: 'error: no rule' }])
  })

  test('so has one inside a program, and one that is killed as Codex quits has not failed', async () => {
    const printed = 'Script completed\nOutput:\n{"chunk_id":"a1","wall_time_seconds":10,"session_id":7,"output":""}'
    const built = new CodexBuilder().prompt('Go').exec('make', printed)
    expect(lastRound(await open(built)).hasBackgroundWork).toBe(true)
    built.command('make', { process_id: '7', status: 'failed', exit_code: 2 }).interrupt('sleep 9')
    const log = await open(built.command('sleep 9', { process_id: '8', status: 'failed', exit_code: -1 }))
    expect(outcomes(rowsOf(log, 'call'))).toEqual(['ok', 'exit', 'cancelled', 'stopped'])
    expect(endings(log)).toEqual(['aborted'])
  })

  test('a command stands under the program that names it, whichever ends first', async () => {
    const built = new CodexBuilder().prompt('Go')
    for (const cmd of ['make', 'ls'])
      built.response('custom_tool_call', { name: 'exec', call_id: cmd, input: `run({cmd: "${cmd}"})` })
    const [, second, nested] = rowsOf(await open(built.command('ls', { exit_code: 0 })), 'call')
    expect(nested.parentRowId).toBe(second.id)
  })

  test('a program that is left running has not passed, and ends as the wait for it says', async () => {
    const built = new CodexBuilder().prompt('Go').exec('make', 'Script running with cell ID 5\nOutput:\n')
    expect(outcomes(rowsOf(await open(built), 'call'))).toEqual(['background'])
    built.call('wait', { cell_id: '5' }, 'Script failed\nOutput:\nError: oops')
    expect(outcomes(rowsOf(await open(built), 'call'))).toEqual(['tool-error', 'ok'])
  })

  test('a tool that failed is told by its output, in each of the forms that this has had', async () => {
    const json = (output, exit_code) => JSON.stringify({ output, metadata: { exit_code } })
    const built = new CodexBuilder({ older: true })
      .prompt('Go')
      .call('shell', { command: ['bash', '-lc', 'make'] }, json('no', 2))
      .call(
        'shell_command',
        { command: 'sleep 9' },
        'Exit code: 124\nOutput:\ncommand timed out after 2000 milliseconds',
      )
      .call('exec_command', { cmd: 'ls' }, 'exec_command failed: no such folder')
      .call('apply_patch', '*** Begin Patch', 'apply_patch verification failed')
      .call('spawn_agent', { message: 'Count' }, 'too many agents')
    const calls = rowsOf(await open(built), 'call')
    expect(outcomes(calls)).toEqual(['exit', 'timeout', 'tool-error', 'tool-error', 'tool-error'])
    expect(calls[0].subject).toBe('make')
  })

  test('a turn that ends without a word, or is stopped before one, is not completed', async () => {
    const silent = new CodexBuilder({ older: true }).prompt('Go').event('task_complete', { last_agent_message: null })
    const stopped = new CodexBuilder().prompt('Go').event('turn_aborted')
    expect(lastRound(await open(silent)).final.ending).toBe('unanswered')
    expect(lastRound(await open(stopped)).final.ending).toBe('aborted')
  })

  test('a turn in which it was killed has no end, although words came last', async () => {
    const built = new CodexBuilder().prompt('One').message('assistant', 'Looking').turn('Two', 'B')
    expect(endings(await open(built))).toEqual([undefined, 'completed'])
  })

  test('before it marked turns, each prompt ends the last', async () => {
    const built = new CodexBuilder({ older: true }).turn('One', 'A').turn('Two', 'B')
    built.records = built.records.filter(({ payload }) => !payload.type?.startsWith('task_'))
    expect(endings(await open(built))).toEqual(['completed', undefined])
  })

  test('turns that were rolled back are left behind', async () => {
    const back = (built, num_turns) => built.event('thread_rolled_back', { num_turns })
    const built = back(new CodexBuilder().turn('One', 'A').turn('Two', 'B'), 1).turn('Three', 'C')
    expect(current(await open(built))).toEqual(['One', 'Three'])
    expect(current(await open(back(built, 2).turn('Four', 'D')))).toEqual(['Four'])
    expect(current(await open(back(built, 1)))).toEqual([])
  })

  test("a fork does not count its parent's turns again", async () => {
    const built = new CodexBuilder({ id: CHILD_ID, forked_from_id: SESSION_ID }).add('session_meta', { id: SESSION_ID })
    built.prompt('Old', built.time - 60_000).answer('A')
    const { session } = await open(built.turn('New', 'B'))
    expect(factsOf(session)).toMatchObject({ id: CHILD_ID, kind: 'fork', parentId: SESSION_ID, turns: 1, tokens: 1115 })
  })

  test('neither unknown records nor its own compression are damage', async () => {
    const built = new CodexBuilder().prompt('Go').add('new_kind', {}).event('new_event').response('ghost_snapshot')
    const log = await read(zstdCompressSync(built.item('NewItem').answer('Done').text()), 'rollout-1.jsonl.zst')
    expect([codesOf(log), rowsOf(log, 'note'), endings(log)]).toEqual([[], [], ['completed']])
  })
})

describe('Claude Code', () => {
  const text = (words) => ({ type: 'text', text: words })

  test('a turn that waits for its subagent is not done, even where the call is out of sight', async () => {
    const built = new ClaudeBuilder().prompt('Go')
    built.delegate('Count')
    const waiting = built.answer('I will report').text()
    const log = await open(built.report('Three').answer('It has three'))
    const tail = Buffer.from(waiting.slice(waiting.indexOf('Async agent')))
    expect(lastRound(readExcerpt(tail, log.format)).hasBackgroundWork).toBe(true)
    expect([endings(log), lastRound(log).hasBackgroundWork]).toEqual([['completed'], false])
  })

  test('a command in the background ends as its notice says', async () => {
    const built = new ClaudeBuilder()
      .prompt('Go')
      .call('Bash', { command: 'make' }, 'Running', { toolUseResult: { backgroundTaskId: 'b1' } })
    expect(outcomes(commands(await open(built)))).toEqual(['background'])
    built.notify('b1', '<status>failed</status><summary>Background command "make" failed with exit code 2</summary>')
    expect(commands(await open(built))).toMatchObject([{ outcome: 'exit', detail: '2' }])
  })

  test('what the user did not type is no prompt, and what was typed during a turn is one', async () => {
    const built = new ClaudeBuilder()
      .user('<command-name>/model</command-name><command-args>big</command-args>')
      .user('<local-command-stdout>Set</local-command-stdout>')
      .user('<command-message>review</command-message><command-name>/review</command-name>')
      .user('Review the code', { isMeta: true })
      .bash('ls')
      .add('attachment', { attachment: { type: 'queued_command', prompt: 'And the tests', commandMode: 'prompt' } })
      .user('The story so far', { isCompactSummary: true })
      .add('system', { subtype: 'new_kind' })
      .note('new_kind')
      .answer('Done')
      .turn([text('<ide_opened_file>a</ide_opened_file>'), text('Thanks')], 'Bye')
    const log = await open(built)
    expect(texts(log, 'prompt')).toEqual(['/review', 'And the tests', 'Thanks'])
    expect([texts(log, 'note'), codesOf(log)]).toEqual([['/model big', 'The story so far'], []])
    expect(endings(log)).toEqual(['completed', 'completed'])
  })

  test('an older one starts with a summary, gives no reason, and counts its output as it goes', async () => {
    const built = new ClaudeBuilder()
    built.records = [{ type: 'summary', summary: 'Of another session', leafUuid: 'x' }]
    built
      .user('One')
      .assistant([text('A'), text('B')], null, (index) => ({ input_tokens: 9, output_tokens: 1 + index * 4 }))
    expect(lastRound(await open(built)).final).toEqual({ text: 'A\n\nB', ending: undefined, error: undefined })
    built.records.push(...built.records.slice(1))
    const log = await open(built.user('Two'))
    expect(factsOf(log.session)).toMatchObject({ id: SESSION_ID, project: '/home/dev/shop', title: 'One', tokens: 14 })
    expect([endings(log), codesOf(log)]).toEqual([['completed', undefined], []])
    expect(log.session.charges).toMatchObject([{ requests: 1 }])
  })

  test('retries, a cut-off answer and a time-out are each told', async () => {
    const log = await open(
      new ClaudeBuilder()
        .prompt('Go')
        .add('system', {
          subtype: 'api_error',
          error: { status: 429, message: 'Slow' },
          retryAttempt: 1,
          maxRetries: 9,
        })
        .bash('sleep 999', 'Command timed out after 2m 0s', 143)
        .call('mcp__ci', {}, 'Exit code 3', { is_error: true })
        .assistant([text('Hal')], 'max_tokens'),
    )
    expect(rowsOf(log, 'error')).toMatchObject([{ outcome: 'retry', detail: 'HTTP 429', retry: 1 }])
    expect([outcomes(rowsOf(log, 'call')), endings(log)]).toEqual([['timeout', 'tool-error'], ['max-tokens']])
  })

  test('a turn in which it was killed has no end, although words came last', async () => {
    const built = new ClaudeBuilder()
      .prompt('One')
      .assistant([text('Looking')], 'tool_use')
      .turn('Two', 'B')
    expect(endings(await open(built))).toEqual([undefined, 'completed'])
  })

  test('a follow-up that was pasted reads as it was written', async () => {
    const sent = '<agent-message from="dsh:orchestrator">\nOurs\n</agent-message>'
    const log = await open(
      new ClaudeBuilder().prompt(`\n\n<pasted_content id="c9">\n${sent}\n</pasted_content id="c9">\n`),
    )
    expect([texts(log, 'prompt'), lastRound(log).prompt]).toEqual([['Ours'], sent])
  })

  test('a fork that marks only the answers it copied counts from its own first prompt', async () => {
    const built = new ClaudeBuilder({ id: CHILD_ID }).turn('One', 'A').prompt('Two').bash('make', '', 2).answer('B')
    for (const record of built.records) if (record.type === 'assistant') record.requestSessionId = SESSION_ID
    const facts = factsOf((await open(built.turn('Three', 'C').turn('Four', 'D'))).session)
    expect(facts).toMatchObject({ kind: 'fork', parentId: SESSION_ID, turns: 2, tokens: 2230, failures: 0 })
  })

  test('a prompt that was edited is left behind, with its answer', async () => {
    const built = new ClaudeBuilder().turn('One', 'A')
    const { leaf } = built
    Object.assign(built.turn('Two', 'B').turn('Three', 'C'), { leaf })
    expect(current(await open(built.turn('Four', 'D').turn('Five', 'E')))).toEqual(['One', 'Four', 'Five'])
  })

  test("a fork does not count its parent's turns again, and the user's title stays", async () => {
    const built = new ClaudeBuilder({ id: CHILD_ID }).turn('Old', 'A')
    for (const record of built.records) record.forkedFrom = { sessionId: SESSION_ID }
    built.turn('New', 'B').note('custom-title', { customTitle: 'Mine' }).note('ai-title', { aiTitle: 'Its' })
    const facts = factsOf((await open(built)).session)
    expect(facts).toMatchObject({ id: CHILD_ID, kind: 'fork', parentId: SESSION_ID, tokens: 1115, title: 'Mine' })
  })
})

describe('opencode', () => {
  const running = (built) => {
    const state = { status: 'running', time: { start: built.time } }
    return built.call('bash', { command: 'sleep 9' }, state, { time: { created: built.time } })
  }

  test('a prompt that waits for a step has no answer yet, and a step that never ended was interrupted', async () => {
    const built = running(new OpencodeBuilder().prompt('Go')).prompt('Also this')
    expect(lastRound(await open(built))).toMatchObject({ prompt: 'Also this', final: undefined })
    expect(endings(await open(built.answer('Done')))).toEqual(['interrupted', 'completed'])
  })

  test('a text stands before the call that it announces, although it is closed after that', async () => {
    const built = new OpencodeBuilder().prompt('Go').step((time) => {
      const [said, ran] = [time(), time()]
      const state = { status: 'completed', input: {}, time: ran }
      return [
        { type: 'text', text: 'Looking', time: { ...said, end: ran.start + 1 } },
        { type: 'tool', tool: 'list', state },
      ]
    })
    expect((await open(built)).session.rows.map(({ kind }) => kind)).toEqual(['turn', 'prompt', 'answer', 'call'])
  })

  test('a time-out, a summary and a cut-off answer are each told', async () => {
    const output = '<shell_metadata>\nshell tool terminated command after exceeding timeout 2000 ms.\n</shell_metadata>'
    const log = await open(
      new OpencodeBuilder()
        .prompt('Go')
        .call('bash', { command: 'sleep 9' }, { output, metadata: { exit: null } }, { finish: 'stop' })
        .step(() => [{ type: 'text', text: 'So far' }], { summary: true, finish: 'stop' })
        .step(() => [{ type: 'text', text: 'Hal' }, { type: 'new-kind' }], { finish: 'length' }),
    )
    expect([outcomes(commands(log)), texts(log, 'note'), endings(log)]).toEqual([
      ['timeout'],
      ['So far'],
      ['max-tokens'],
    ])
    expect(log.session.totals.outputTokens).toBe(45)
  })

  test("a fork does not count its parent's turns again", async () => {
    const built = new OpencodeBuilder().turn('Old', 'A')
    built.info.time.created = built.tick()
    expect(factsOf((await open(built.turn('New', 'B'))).session)).toMatchObject({
      kind: 'fork',
      turns: 1,
      tokens: 1115,
    })
  })

  test('an export is read as Windows saves it, and refused if it is cut short', async () => {
    const text = new OpencodeBuilder().turn('Go', 'Done').text()
    expect(endings(await read(`\uFEFF${text.replaceAll('\n', '\r\n')}`))).toEqual(['completed'])
    expect(await problemOf(read(text.slice(0, -20)))).toMatchObject({ reason: 'other-json' })
  })
})
