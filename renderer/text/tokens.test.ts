import { expect, test } from 'vitest'
import { tokensOf } from './tokens.ts'

const CODE = '/* A comment\n\nof three lines */\r\nconst text = `one\r\n\r\n${two}`\n\n\nreturn text\n'

test('code that grows has the colours that it has whole, and its earlier lines are not read again', async () => {
  const whole = await tokensOf(CODE, 'ts')
  expect(whole.map((line) => line.map(([text]) => text).join(''))).toEqual(CODE.split(/\r?\n/))
  const colourOf = (line) => whole[line][0][1]
  expect(colourOf(2)).toBe(colourOf(0))
  expect(colourOf(3)).not.toBe(colourOf(0))

  const states = []
  for (let length = 0; length <= CODE.length; length++) states.push(await tokensOf(CODE.slice(0, length), 'ts'))
  expect(states.at(-1)).toEqual(whole)
  expect(states.at(-1)[0]).toBe(states[CODE.indexOf('of')][0])
  expect((await tokensOf(CODE, 'toml'))[0]).not.toEqual(whole[0])
})
