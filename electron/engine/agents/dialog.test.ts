import { expect, test } from 'vitest'
import { dialogIn } from './dialog.ts'

const AGENT = { terminal_id: 'term_1', state_change_seq: 4 }
const SCREEN = '⠋ Working (12s)\n────\n\n Run this?\n rm -r /tmp/old1\n \x1b[1m→ Yes\x1b[0m\n   No  \n'
const stampOf = (screen: string, agent = AGENT): string => dialogIn(screen, agent).stamp

test('a dialog is the whole screen, however long, without its rules and blank lines', () => {
  const command = Array.from({ length: 45 }, (_, line) => `echo ${line} │ ${'x'.repeat(300)}`).join('\n')
  expect(dialogIn(`────\r\n\r\n${command}\n \x1b[1m→ Yes\x1b[0m  `, AGENT).text).toBe(`${command}\n → Yes`)
})

test('what is invisible is spelled out, and only colours stay codes', () => {
  const { text, styled } = dialogIn('\x1b[31mrm \u202esj.a\u200b\x1b[2J', AGENT)
  expect(text).toBe('rm \\u{202e}sj.a\\u{200b}\\u{1b}[2J')
  expect(styled).toBe(`\x1b[31m${text}`)
})

test('a call is added only if the screen does not have all of it', () => {
  const calls = ['echo one two && rm a', 'echo one two && rm b']
  expect(dialogIn(' echo one two &&\n   rm a', AGENT, calls).cutOff).toEqual([calls[1]])
})

test('a spinner and a clock do not make it another dialog', () => {
  expect(stampOf(SCREEN.replace('⠋', '⠙').replace('12s', '1m 2s'))).toBe(stampOf(SCREEN))
})

test('another command, choice, terminal or asking does', () => {
  const stamps = [
    stampOf(SCREEN),
    stampOf(SCREEN.replace('old1', 'old2')),
    stampOf(SCREEN.replace('/tmp', '/ tmp')),
    stampOf(SCREEN.replace('→ Yes', '  Yes').replace('  No', '→ No')),
    stampOf(SCREEN, { ...AGENT, terminal_id: 'term_2' }),
    stampOf(SCREEN, { ...AGENT, state_change_seq: 6 }),
  ]
  expect(new Set(stamps).size).toBe(stamps.length)
})
