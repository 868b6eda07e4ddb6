import * as fc from 'fast-check'
import { expect, onTestFinished, test, vi } from 'vitest'
import { holds } from '#testing/properties.ts'
import { BOUNDS, parseMarkdown } from './markdown-tree.ts'

/** Without the clock, which a busy computer could trip. */
const parse = (text) => parseMarkdown(text, undefined, Infinity).nodes

function printed(nodes) {
  const print = ({ kind, tag = kind, children, ...rest }) =>
    `${tag}(${[...Object.values(rest), children && printed(children)].filter(Boolean).join(', ')})`
  return nodes.map((node) => (typeof node === 'string' ? node : print(node))).join('')
}

function sizeOf(nodes) {
  return nodes.reduce((sum, node) => sum + (typeof node === 'string' ? 0 : 1 + sizeOf(node.children ?? [])), 0)
}

test.each([
  ['# A\n\n**b** *c* ~~d~~ `e`\nf &amp; \\*', 'h1(A)p(strong(b) em(c) s(d) code(e)\nf & *)'],
  ['3. a\n   - [x] b\n   - [ ] c', 'ol(3, li(aul(li(☑ b)li(☐ c))))'],
  ['| a | b |\n|--|-:|\n| 1 |', 'table(thead(tr(th(a)th(right, b)))tbody(tr(td(1)td(right))))'],
  ['a[^1] [b]\n\n[^1]: 这是脚注\n\n[b]: c', 'p(a[^1] link(c, b))p([^1]: 这是脚注)'],
  ['**注意：**这是*「好」*的', 'p(strong(注意：)这是em(「好」)的)'],
  ['> ```ts x\n> let a', 'blockquote(code(let a, ts))'],
  [
    'See https://a.test/__b__.py, [c](javascript:d)',
    'p(See link(https://a.test/__b__.py, https://a.test/__b__.py), link(javascript:d, c))',
  ],
  ['<img src=x> ![a](https://a.test/b)', 'p(<img src=x> image(https://a.test/b, a))'],
])('%j is read', (text, tree) => {
  expect(printed(parse(text))).toBe(tree)
})

test('a long answer is Markdown, and so is each start of it, as when it streams in', () => {
  const part = `## Step\n\nIt **rounds** \`total\`, as [the docs](https://a.test) say. ${'More words. '.repeat(12)}\n\n- one\n  - two\n\n| a | b |\n|-|-|\n| 1 | 2 |\n\n\`\`\`js\nround(total)\n\`\`\`\n\n`
  expect(parse(part.repeat(100_000 / part.length)).length).toBeGreaterThan(1500)
  for (let end = 0; end < 2 * part.length; end++) expect(parse(part.repeat(2).slice(0, end))).toBeDefined()
})

test('a text that grows reads at each point as if it had come whole', () => {
  const marks = [
    '\n',
    '\n',
    '\n\n',
    '\r\n',
    'word',
    '# ',
    '#',
    '- ',
    '1',
    '. ',
    '> ',
    '```',
    '    ',
    '|a|b|',
    '|-|-|',
    '=',
    '[a]',
    ': b',
    '**',
  ]
  return holds(
    fc.property(fc.array(fc.constantFrom(...marks), { maxLength: 40, size: 'max' }), (pieces) => {
      let parsed
      for (const char of pieces.join('')) {
        parsed = parseMarkdown((parsed?.text ?? '') + char, parsed, Infinity)
        expect(parsed.nodes).toEqual(parse(parsed.text))
      }
    }),
    300,
  )
})

test('a text that grows keeps the nodes of all but its last blocks', () => {
  const earlier = parseMarkdown('A **line**.\n\n'.repeat(500), undefined, Infinity)
  const { nodes } = parseMarkdown(`${earlier.text}More.`, earlier, Infinity)
  expect(nodes.filter((node, index) => node !== earlier.nodes[index])).toHaveLength(3)
})

test.each([
  ['a ragged table', `${'|a'.repeat(1500)}\n${'|-'.repeat(1500)}\n${'a\n'.repeat(750)}`],
  ['a short ragged table', `${'|a'.repeat(100)}\n${'|-'.repeat(100)}\n${'a\n'.repeat(50)}`],
  ['a paragraph without end', 'א a '.repeat(6000)],
  ['nested lists', `${'- '.repeat(10_000)}a`],
  ['nested quotations', `${'>'.repeat(200)} a`],
  ['nested emphasis', `${'*'.repeat(2000)}a${'*'.repeat(2000)}`],
  ['nested brackets', `${'['.repeat(2000)}a${']'.repeat(2000)}`],
  ['a long address, referred to over and over', `[a]: ${'b'.repeat(5000)}\n\n${'[a] '.repeat(1000)}`],
  ['thousands of blocks of code', '```a\n```\n'.repeat(3000)],
])('%s is left plain', (_name, text) => {
  expect(parse(text)).toBeUndefined()
})

test('a text is left plain when the time is up', () => {
  expect(parseMarkdown('*a*', undefined, -1).nodes).toBeUndefined()
})

test('a pause of the computer does not use the time up, but slow steps do', () => {
  const clock = vi.spyOn(performance, 'now').mockReturnValueOnce(0).mockReturnValue(60_000)
  onTestFinished(() => clock.mockRestore())
  expect(parseMarkdown('*a* '.repeat(100)).nodes).toBeDefined()
  clock.mockImplementation(() => clock.mock.calls.length * 10)
  expect(parseMarkdown('*a* '.repeat(100)).nodes).toBeUndefined()
})

test('whatever is repeated, there is no more to draw than the bound', async () => {
  const pieces = [
    '*',
    '_',
    '~~',
    '[',
    ']',
    '](',
    ')',
    '![',
    '<',
    '`',
    '|',
    '-|',
    '\n',
    ' ',
    'a',
    '- ',
    '> ',
    'http://a.b',
  ]
  const unit = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 4 }).map((parts) => parts.join(''))
  const property = fc.property(fc.array(fc.tuple(unit, fc.nat(4000)), { maxLength: 3 }), (runs) => {
    const tree = parse(runs.map(([text, times]) => text.repeat(times)).join(''))
    expect(sizeOf(tree ?? [])).toBeLessThanOrEqual(BOUNDS.elements)
  })
  await holds(property, 200)
})
