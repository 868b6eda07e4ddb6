import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { MASK } from '#shared/share.ts'
import { readPath } from '#testing/reading.ts'
import { DATA, HAS_DATA } from '#testing/sandbox.ts'
import { outputText, ownText } from '../views/texts.ts'
import { cover, findSecrets, maskExcerpt, maskSecrets, RULES } from './mask.ts'

const unmarked = (example) => example.replace(/[«»]/g, '')
const marked = (text, rules) => cover(text, findSecrets(text, rules), (secret) => `«${secret}»`)

describe.each(Object.entries(RULES))('%s', (_name, rule) => {
  test.each(rule.hides)('hides %j', (example) => {
    const text = unmarked(example)
    expect([marked(text, [rule]), marked(text)]).toEqual([example, example])
    expect(maskSecrets(maskSecrets(text))).toBe(maskSecrets(text))
  })

  test.each(rule.keeps)('keeps %j', (text) => {
    expect(marked(text)).toBe(text)
  })
})

const examples = Object.values(RULES).flatMap(({ hides }) => hides)

test.each([
  ['with Windows line ends', (text) => text.replaceAll('\n', '\r\n')],
  ['among other lines', (text) => `$ cat notes\n${text}\n\nThat is all.`],
  ['in colour', (text) => text.replace(/«(..)/g, '«$1\x1b[1m')],
  ['as a string of JSON', (text) => (text.includes('\\') ? text : JSON.stringify(`\n${text}\n`))],
  ['with numbered lines', (text) => (/^\s*\d|yml-/.test(text) ? text : text.replace(/^/gm, '    12\t'))],
  ['as lines that a diff adds', (text) => (/^\s*\d|yml-|conf:/.test(text) ? text : text.replace(/^/gm, '+'))],
])('every example is hidden %s', (_how, change) => {
  const leaks = examples.filter((example) => {
    const secrets = example.match(/(?<=«)[^»]+/g).filter((secret) => !example.replace(/«[^»]+»/g, '').includes(secret))
    const masked = maskSecrets(unmarked(change(example)))
    return secrets.some((secret) => masked.includes(secret))
  })
  expect(leaks).toEqual([])
})

test('an excerpt loses what only its source shows to be a secret, also where it is cut', () => {
  const source = 'login,password\nann,tulip-field'
  expect(maskExcerpt('ann,tulip-field', [source])).toBe(`ann,${MASK}`)
  expect(maskExcerpt('login,password ann,tulip', [source])).toBe(`login,password ann,${MASK}`)
  expect(maskExcerpt('a tulle dress', [source])).toBe('a tulle dress')
})

// A rule that took quadratic time would need hours for these.
test('no text makes a rule crawl: the opening of each example, over and over', () => {
  const openings = new Set(examples.map((example) => example.slice(0, example.indexOf('«') + 2).replace('«', '')))
  const units = [...openings, ...' \t\n\\"\'|,:=-a1A$<'.split(''), '\\n', 'a,', 'pw,a\n']
  for (const unit of units) expect(maskSecrets(unit.repeat(100_000 / unit.length))).not.toBe('')
}, 120_000)

test.skipIf(!HAS_DATA)('each reported form loses its secret and nothing else', () => {
  const forms = JSON.parse(readFileSync(join(DATA, 'secrets.json'), 'utf8'))
  const long = Buffer.from(Array.from({ length: 300 }, (_, index) => (index ** 3 * 31 + index) % 251)).toString(
    'base64url',
  )
  for (const form of forms) {
    const text = form.replace('{word}', 'Wint3rAb9x').replace('{long}', long)
    expect.soft(maskSecrets(text)).toBe(form.replace(/\$?\{word\}|\w*\{long\}/, MASK))
  }
})

test.skipIf(!HAS_DATA)('nothing is hidden in the recorded logs, which hold no secret', async ({ annotate }) => {
  const texts = new Set()
  const paths = globSync(join(DATA, '{current,recorded,trouble,upstream,pi-sessions}/**/*.{jsonl,zstd}'))
  for (const path of paths) {
    const log = await readPath(path)
    for (const row of log.session.rows) texts.add(ownText(log, row)).add(outputText(log, row))
  }
  const all = [...texts].map(String)
  await annotate(`${paths.length} logs, ${all.length} texts, ${all.join('\n').split('\n').length} lines`)
  expect(all.length).toBeGreaterThan(500)
  expect(all.filter((text) => findSecrets(text).length > 0)).toEqual([])
})
