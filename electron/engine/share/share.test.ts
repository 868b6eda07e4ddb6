import * as fc from 'fast-check'
import Markdown from 'react-markdown'
import remarkGfm from 'remark-gfm'
import { describe, expect, test } from 'vitest'
import { parseReference } from '#shared/share.ts'
import { bash, edit, LogBuilder, subagent } from '#testing/log-builder.ts'
import { PiBuilder } from '#testing/pi-builder.ts'
import { holds } from '#testing/properties.ts'
import { read, rowsOf } from '#testing/reading.ts'
import { ordinary } from '#testing/sessions.ts'
import { alone } from '#testing/sharing.ts'
import { change, falseClaim, green, red } from '#testing/trouble.ts'
import { DocumentBuilder } from './builder.ts'
import { markdownOf } from './markdown.ts'
import { rowDocument, rowOf } from './row.ts'
import { sessionDocument } from './session.ts'

const WHOLE = { what: 'session', format: 'md', calls: true, background: true }
const REDACTING = { redact: true, language: 'en' }
const KEY = 'sk-a1b2c3d4e5f6a7b8c9d0a1b2c3d4e5f6'

const documentOf = async (log, sharing, options) =>
  sharing.what === 'session' ? sessionDocument(await alone(log), sharing, options) : rowDocument(log, sharing, options)
const shareOf = (log, sharing, options) => documentOf(log, sharing, options).then(markdownOf)

/** The tree that a GitHub-flavoured parser makes of a text. */
function parse(markdown) {
  let root
  Markdown({ children: markdown, remarkPlugins: [remarkGfm, () => (tree) => void (root = structuredClone(tree))] })
  return root
}

function nodesIn(node) {
  return [node, ...(node.children ?? []).flatMap(nodesIn)]
}

test("a log's text never leaves its place, and makes no HTML, image or disguised link", async () => {
  const pieces = [
    '```',
    '````',
    '~~~',
    '`',
    '\n',
    '\n\n',
    '\r',
    '\u2028',
    '\t',
    '    ',
    ' ',
    '\\',
    '# ',
    '- ',
    '> ',
    '|',
  ]
  const markup = ['<b>', '<!--', '![a](http://x.test/a)', '[a](b)', '[a]: b', 'http://x.test/', '-|-', '===', 'a', '*']
  const texts = fc.array(fc.constantFrom(...pieces, ...markup), { maxLength: 16 }).map((parts) => `x${parts.join('')}`)
  const property = fc.asyncProperty(texts, async (text) => {
    const builder = await DocumentBuilder.start(REDACTING)
    builder.addHeading(2, builder.text(text))
    builder.addLine(builder.text('In'), builder.code(text))
    builder.addCode(text, text)
    builder.addProse(text)
    builder.addHeading(1, builder.text('End'))
    const root = parse((await markdownOf(builder.document)).text)
    expect(root.children.map(({ type }) => type)).toEqual(['heading', 'paragraph', 'code', 'blockquote', 'heading'])
    expect(root.children[1].children.map(({ type }) => type)).toEqual(['text', 'inlineCode'])
    for (const { type, url, children } of nodesIn(root)) {
      expect(type).not.toMatch(/html|image|definition|Reference/)
      if (type === 'link') expect(url).toBe(children[0].value)
    }
  })
  await holds(property, 1500)
})

test('an answer keeps its emphasis, lists, tables and code', async () => {
  const builder = await DocumentBuilder.start(REDACTING)
  builder.addProse('**Done**, see `a<b>`.\n\n- one\n\n| a |\n| - |\n| 1 |\n\n```js\nx[0] < 1\n```')
  const nodes = nodesIn(parse((await markdownOf(builder.document)).text))
  expect(nodes.map(({ type }) => type)).toEqual(expect.arrayContaining(['strong', 'list', 'table']))
  expect(nodes.filter(({ type }) => /code/i.test(type)).map(({ value }) => value)).toEqual(['a<b>', 'x[0] < 1'])
})

describe('a credential stays behind', () => {
  const failing = { output: 'Error: refused', error: true }
  const url = 'postgres://app:hunter22@db'
  const pem = '-----BEGIN PRIVATE KEY-----\nhunter22\n-----END PRIVATE KEY-----'

  /** All the ways of sharing a session whose last step is this one, as any writer gets them. */
  async function everyShare(step, options = REDACTING) {
    const log = await read(step instanceof LogBuilder ? step : new LogBuilder().turn('Go.', step))
    const rows = log.session.rows.flatMap(({ id }) => ['row', 'group'].map((what) => ({ what, rowId: id })))
    const shared = await Promise.all(
      [WHOLE, { ...WHOLE, format: 'html' }, ...rows].map((sharing) => documentOf(log, sharing, options)),
    )
    return JSON.stringify(shared)
  }

  test.each([
    ['in a title and a prompt', new LogBuilder().title(`Use ${KEY}`).turn(`Use ${KEY}`)],
    ['in a title that joins the lines of a prompt', new LogBuilder().turn('user,password\nann,hunter22')],
    ['in a table, of which a preview shows one row', bash('load', 'user,password\nann,hunter22\n[exit code: 1]')],
    ['in Chinese', new LogBuilder().turn('数据库密码是hunter22，请连接', 'password：hunter22')],
    ['in a sentence', new LogBuilder().turn('The password is hunter22.')],
    ['in reasoning and an answer', { thinking: KEY, text: `\`\`\`\n${url}\n\`\`\`` }],
    ['in a command and its output', bash(`psql ${url}`, `error: bad key ${KEY}\n[exit code: 1]`)],
    ['in a private key', bash('cat id', pem)],
    ['on the line after its name', bash('cat c.yml', 'db:\n  password: >-\n    hunter22')],
    ['in a diff', edit('.env', 'DB_PASSWORD=hunter22', pem)],
    ['after an escaped line break', { tool: 'acme', args: { n: 1, body: `${'word '.repeat(80)}\n${KEY}` } }],
    ["as a tool's first argument", { tool: 'acme_login', args: { password: 'hunter22' }, ...failing }],
    ["in a session's id, which a reference spells out", new LogBuilder({ id: KEY }).turn('Go.')],
    [
      "in a file's ending, which names its language",
      { tool: 'read', args: { file_path: `/keys/openai.${KEY}` }, output: 'none' },
    ],
    ['in a claim that a concern quotes', new LogBuilder().turn('Go.', red(), `All tests pass with ${url} now.`)],
    [
      'in a loop, whose evidence shows one row of a table',
      new LogBuilder().turn('Go.', ...Array(5).fill(bash('load', 'user,password\nann,hunter22\n[exit code: 1]'))),
    ],
    ["in a changed file's name", edit(`keys/${KEY}.js`, 'a', 'b')],
    ['in a to-do', { tool: 'todo_write', args: { todos: [{ content: `Rotate ${KEY}`, status: 'pending' }] } }],
  ])('%s', async (_where, step) => {
    const secret = /hunter22|a1b2c3/
    expect(await everyShare(step, { redact: false, language: 'en' })).toMatch(secret)
    expect(await everyShare(step)).not.toMatch(secret)
  })

  test('wherever a preview, a long line or a long output is cut', async () => {
    const built = new LogBuilder().start('Go.')
    const after = (chars) => `${'x'.repeat(chars)} ${url}`
    for (let chars = 100; chars < 320; chars += 2)
      built.step(bash(after(chars), `Error: ${after(chars)}`, { error: true }))
    built.step(edit('a', '', after(1976))).step(bash('cat', `${after(49_976)} ${'y '.repeat(40_000)}`))
    expect(await everyShare(built)).not.toContain('hunt')
  })
})

test('a document holds texts as they are, under labels in the language that was asked for', async () => {
  const log = await read(new LogBuilder().title('a_b <c>').turn('Go.', bash('make', '[exit code: 2]')))
  const { blocks } = await documentOf(log, WHOLE, { redact: true, language: 'zh' })
  const within = (block) => [block.heading ?? block.spans ?? [], ...(block.blocks ?? []).flatMap(within)]
  const headings = blocks.flatMap(within).map((spans) => spans.map(({ text }) => text))
  expect(headings).toEqual(expect.arrayContaining([['a_b <c>'], ['提示词'], ['bash', '命令失败 (2)']]))
})

test('a session leaves out its inherited history, and calls or reasoning on request', async () => {
  const built = new LogBuilder({ id: 'fork' }).inherit(ordinary())
  const log = await read(built.turn('Again.', { thinking: 'Pondering.', calls: [bash('make')] }, 'Made.'))
  const found = async (choices) =>
    (await shareOf(log, { ...WHOLE, ...choices }, REDACTING)).text.match(/Thanks|Again|Pondering|make|Made/g)
  expect(await found({})).toEqual(['Again', 'Pondering', 'make', 'Made'])
  expect(await found({ calls: false, background: false })).toEqual(['Again', 'Made'])
})

test('a reference finds its row, whatever the id, and after a migration has renumbered the events', async () => {
  const built = ordinary({ id: '会话 (1)/`a`' })
  const log = await read(built)
  for (const row of built.rows) row.seq += 1
  built.rows.unshift({ type: 'session/title', seq: 0, time: 1, data: { title: 'First' } })
  const migrated = await read(built)
  for (const row of log.session.rows) {
    const reference = parseReference((await shareOf(log, { what: 'row', rowId: row.id }, REDACTING)).text)
    expect(reference.sessionId).toBe(built.id)
    expect([rowOf(log.session, reference), rowOf(migrated.session, reference)]).toEqual([row.id, row.id])
  }
  expect(rowOf(log.session, { kind: 'call', seq: rowsOf(log, 'call')[0].seq, time: 5 })).toBeUndefined()
})

test('a branch that was left is marked as replaced', async () => {
  const log = await read(new PiBuilder().prompt('First try').goTo(null).prompt('Second try').text())
  const { text: markdown } = await shareOf(log, WHOLE, REDACTING)
  expect(markdown).toMatch(/replaced\s+```text\nFirst try/)
  expect(markdown.slice(markdown.lastIndexOf('First try'))).not.toContain('replaced')
})

test('Markdown starts with the outcome, the cost, the concerns, the failures and the changed files', async () => {
  const built = falseClaim().turn('Again.', red('npm run test:unit'), change('src/tax.js'), green('npm run test:unit'))
  const { text } = await shareOf(await read(built.start('More.').end({ kind: 'aborted' })), WHOLE, REDACTING)
  const summary = text.slice(0, text.indexOf('## Conversation'))
  expect(summary).toMatch(/Last turn\*\* cancelled\n.*3 turns.*\n.*cost\*\* \$0\.\d+/)
  expect(summary).toContain('**Failures** 2 · 1 never passed · 1 passed later')
  expect(summary).toMatch(/The last test run failed\*\*\s+Turn 1 · The answer says/)
  expect(summary).toContain('- `src/tax.js` · 1 change · +1 · −1')
})

test("the cost says so where it lacks a subagent's", async () => {
  const { text } = await shareOf(await read(new LogBuilder().turn('Go.', subagent('kid', 'Help'))), WHOLE, REDACTING)
  expect(text).toMatch(/cost\*\* .* without 1 subagent whose log is missing/)
})

test('without the calls, no command, output or path leaves in the summary either', async () => {
  const log = await read(new LogBuilder().turn('Go.', change(), red(), 'All tests pass.'))
  const [withCalls, without] = await Array.fromAsync([true, false], async (calls) =>
    JSON.stringify(await documentOf(log, { ...WHOLE, format: 'html', calls }, REDACTING)),
  )
  for (const text of ['npm test', '250 == 500', 'cart.js'])
    expect([withCalls, without].map((all) => all.includes(text))).toEqual([true, false])
  expect(without).toContain('The last test run failed')
})
