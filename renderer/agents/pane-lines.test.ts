import { Terminal } from '@xterm/xterm'
import { expect, test } from 'vitest'
import { linesOf, type Line } from './pane-lines.ts'

async function shown(output: string): Promise<Line[]> {
  const screen = new Terminal({ cols: 500, rows: 40, convertEol: true })
  await new Promise<void>((resolve) => screen.write(output, resolve))
  return linesOf(screen.buffer.active)
}

const textOf = ({ runs }: Line): string => runs.map(({ text }) => text).join('')

test('lines are whole, and the gulf above an editor is one blank line', async () => {
  const long = `商店 ${'x'.repeat(300)} && rm 😀.js`
  const lines = await shown(`\n\n${long}   \x1b[38;1H────\nready`)
  expect(lines.map(textOf)).toEqual([long, '', '────', 'ready'])
  expect(lines.map(({ isRule }) => isRule)).toEqual([false, false, true, false])
})

test('of a rule with a label, only the rule may be cut short', async () => {
  const [line] = await shown(`── Working ${'─'.repeat(99)}`)
  expect(line!.runs.filter(({ isTail }) => !isTail).map(({ text }) => text)).toEqual(['── Working '])
})

test('colours are kept, unless they would hide a word', async () => {
  const [line] = await shown('\x1b[38;5;46mgreen\x1b[0;7mchosen\x1b[0;38;2;0;0;0;48;2;0;0;0mhidden')
  expect(line!.runs.map(({ style }) => [style.color, style.background])).toEqual([
    ['rgb(0 255 0)', undefined],
    ['rgb(11 12 15)', 'rgb(231 232 236)'],
    ['rgb(128 128 128)', 'rgb(0 0 0)'],
  ])
})
