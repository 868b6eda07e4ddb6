import { readdirSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { codesOf, problemOf, readPath, rowsOf } from '#testing/reading.ts'
import { DATA, HAS_DATA, recordedCases } from '#testing/sandbox.ts'
import { reportFile } from '../report/report-file.ts'
import { detailOf } from '../views/detail.ts'
import { factsOf } from '../views/facts.ts'
import { groupFailures } from '../views/failures.ts'

const filesIn = (folder, pattern) =>
  HAS_DATA
    ? readdirSync(join(DATA, folder))
        .filter((name) => pattern.test(name))
        .map((name) => join(folder, name))
    : []
const report = (path) => reportFile({ path }, { limit: 20, salvage: false })

describe.skipIf(!HAS_DATA)('real logs, where ../shared/data is present', () => {
  const cases = HAS_DATA ? recordedCases() : []

  test.each(cases)('the report of $case agrees with its script', async (expected) => {
    const copies = [
      ...filesIn('recorded/exports', new RegExp(expected.session_id)),
      ...filesIn('recorded', new RegExp(`^${expected.case}\\.`)),
    ]
    for (const path of [expected.path, ...copies.map((copy) => join(DATA, copy))]) {
      const { counts, activity, findings } = await report(path)
      expect([activity.turns, counts.toolCalls, counts.failedTools, counts.processFailures].join()).toBe(
        [expected.turns, expected.tool_calls, expected.failed_tools, expected.process_failures].join(),
      )
      const outcome = { open: 'none (open turn)', null: 'none (no turn)' }[activity.lastTurn] ?? activity.lastTurn
      expect(outcome).toBe(expected.last_turn_outcome)
      expect(findings).toEqual([])
    }
  })

  test.each([...filesIn('upstream/expected', /json$/), ...filesIn('upstream/constructed/expected', /json$/)])(
    "the report equals dsh-developer's %s",
    async (file) => {
      const expected = JSON.parse(readFileSync(join(DATA, file), 'utf8'))
      const folder = file.includes('constructed') ? 'upstream/constructed' : 'upstream/logs'
      const actual = JSON.parse(JSON.stringify(await report(join(DATA, folder, expected.source.path))))
      // That tool redacts most call ids, and ours does not.
      const withoutIds = (samples) => samples.map(({ callId: _id, ...sample }) => sample)
      // It also quotes what subagents are told and reply, which is conversation.
      for (const call of expected.calls.filter(({ name }) => name === 'subagent' || name === 'workflow')) {
        call.result.summary = '[redacted]'
        if (call.name === 'workflow') delete call.arguments
      }
      const { counts, completion, omissions, usage, source, calls, errors, processFailures } = expected
      expect(actual).toMatchObject({ counts, completion, omissions, usage })
      expect(actual).toMatchObject({
        calls: withoutIds(calls),
        errors: withoutIds(errors),
        processFailures: withoutIds(processFailures),
      })
      expect({ ...actual.source, path: basename(actual.source.path), device: 0, inode: 0, modifiedMs: 0 }).toEqual(
        source,
      )
      expect(Object.keys(actual)).toEqual(expect.arrayContaining(Object.keys(expected)))
      expect(Object.keys(actual.limits)).toEqual(expect.arrayContaining(Object.keys(expected.limits)))
    },
  )

  test.each(filesIn('upstream/logs', /^v\d/))('%s has no finding, and every row can be inspected', async (file) => {
    const log = await readPath(join(DATA, file))
    expect(codesOf(log)).toEqual([])
    expect(rowsOf(log, 'turn').length).toBeGreaterThan(0)
    for (const { id } of log.session.rows) expect(detailOf(log, id, new Map()).raw.length).toBeGreaterThan(0)
  })

  test.each([
    ['torn-tail.jsonl.zstd', 'torn-tail', 'SESSION_ZSTD_INVALID'],
    ['zero-tail.jsonl.zstd', 'torn-tail', 'SESSION_ZSTD_INVALID'],
    ['bad-checksum.jsonl.zstd', 'bad-frame', 'SESSION_ZSTD_INVALID'],
    ['bad-magic.jsonl.zstd', 'bad-frame', 'SESSION_ZSTD_INVALID'],
    ['bad-line.jsonl', 'bad-line', 'SESSION_JSON_INVALID'],
    ['no-header.jsonl.zstd', 'no-header', undefined],
    ['one-frame.jsonl.zstd', 'wrong-framing', undefined],
    ['plain-text.jsonl.zstd', 'wrong-framing', undefined],
    ['unknown-event.jsonl.zstd', 'unknown-event', undefined],
    ['windows.jsonl', undefined, undefined],
  ])('%s shows its turn, its four calls and the finding %s', async (name, finding, code) => {
    const path = join(DATA, 'damaged', name)
    const log = await readPath(path)
    expect(factsOf(log.session)).toMatchObject({
      turns: 1,
      toolCalls: 4,
      failures: 0,
      findings: finding ? [finding] : [],
    })
    expect((await problemOf(report(path)))?.code).toBe(code)
  })

  test("both writers' answers are readable, each in its branch", async () => {
    const log = await readPath(join(DATA, 'damaged/two-writers.jsonl.zstd'))
    expect(codesOf(log)).toEqual(['seq-break'])
    expect(rowsOf(log, 'answer')).toMatchObject([
      { branch: 1, preview: expect.stringContaining('second host') },
      { branch: 2, preview: expect.stringContaining('first host') },
    ])
  })

  test('only the side thread with a misplaced descriptor is flagged, and both have the same label', async () => {
    const facts = async (layout) =>
      factsOf((await readPath(join(DATA, `upstream/constructed/v4-side-thread-${layout}.jsonl`))).session)
    const { title, parentId, findings } = await facts('correct')
    expect([title, findings]).toEqual([expect.stringMatching(/^Side: /), []])
    expect(await facts('misplaced')).toMatchObject({
      kind: 'side-thread',
      title,
      parentId,
      findings: ['misplaced-descriptor'],
    })
  })

  test('long-40 has four causes, and the assertion is its telling line', async () => {
    const { session } = await readPath(cases.find((row) => row.case === 'long-40').path)
    const { items } = groupFailures(session, false)
    expect(items.map(({ count, neverPassed }) => [count, neverPassed])).toEqual([
      [7, 7],
      // These passed only after the test was edited.
      [7, 7],
      [3, 3],
      [3, 3],
    ])
    expect(items[1].occurrences[0].tellingLine).toMatch(/^AssertionError.*1200 == 1100$/)
  })
})
