import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { bash, edit, LogBuilder } from '#testing/log-builder.ts'
import { holds } from '#testing/properties.ts'
import { read } from '#testing/reading.ts'
import { ordinary } from '#testing/sessions.ts'
import { alone } from '#testing/sharing.ts'
import { red } from '#testing/trouble.ts'
import { DocumentBuilder } from './builder.ts'
import { htmlOf } from './html.ts'
import { sessionDocument } from './session.ts'

const REDACTING = { redact: true, language: 'en' }
const PROSE_TAGS = 'div|p|br|hr|h4|pre|code|span|em|strong|s|ul|ol|li|blockquote|table|thead|tbody|tr|th|td'
const PROSE_TAG = new RegExp(`</?(?:${PROSE_TAGS})(?: (?:class="[a-z]+"|start="\\d+"))?>`, 'g')

async function mainOf(text) {
  const builder = await DocumentBuilder.start(REDACTING)
  builder.addProse(text)
  return /<main>(.*)<\/main>/s.exec((await htmlOf(builder.document)).text)[1]
}

test('whatever an answer says, it makes only the elements of prose, with no address', async () => {
  const pieces = ['<script>', '</main>', '"', '&lt;b&gt;', '&#x202e;', '<http://x.test>', '![a](http://x.test/a)']
  const syntax = ['[a](javascript:b)', '[a]: b', '[a]', '```', '`', '\n', '\n\n', '# ', '1. ', '> ', '|a|\n|-:|\n', '*']
  const texts = fc.array(fc.constantFrom(...pieces, ...syntax), { maxLength: 16 }).map((parts) => parts.join(''))
  await holds(
    fc.asyncProperty(texts, async (text) => {
      expect((await mainOf(text)).replace(PROSE_TAG, '')).not.toMatch(/[<>"\u202e]/)
    }),
    1000,
  )
})

test('an answer keeps its formatting, and shows where a link would have led', async () => {
  expect(await mainOf('**Done**: [docs](http://x.test/)')).toBe(
    '<div class="prose"><p><strong>Done</strong>: docs<span class="quiet"> (http://x.test/)</span></p></div>',
  )
})

test('every link leads to one place in the page, whatever is left out', async () => {
  const built = new LogBuilder({ id: 'fork' }).inherit(ordinary().turn('Test.', red()))
  built.turn('Say.', 'All tests pass.')
  built.turn('Go.', { thinking: 'Hm.', calls: [edit('a.js', 'a', 'b')] }, ...Array(5).fill(bash('ls', 'a')), red())
  const family = await alone(await read(built))
  for (const [calls, background] of [
    [true, true],
    [true, false],
    [false, true],
    [false, false],
  ]) {
    const sharing = { what: 'session', format: 'html', calls, background }
    const { text } = await htmlOf(await sessionDocument(family, sharing, REDACTING))
    const ids = Array.from(text.matchAll(/ id="(.*?)"/g), ([, id]) => `#${id}`)
    const links = new Set(Array.from(text.matchAll(/ href="(.*?)"/g), ([, href]) => href))
    expect(new Set(ids).size).toBe(ids.length)
    expect(links.size).toBeGreaterThan(8)
    expect([...links.difference(new Set(ids))]).toEqual(['#top'])
  }
})
