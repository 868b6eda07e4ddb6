import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { readPiScreen } from './pi-screen.ts'

/** Screens of pi 1.11.0, by scene and by width, from 8 to 174 columns. */
const SCREENS = JSON.parse(readFileSync(new URL('pi-screens.fixture.json', import.meta.url), 'utf8'))

const atEachWidth = (scene, pick) => Object.entries(SCREENS[scene]).map(([width, text]) => [width, pick(text)])
const everywhere = (scene, value) => atEachWidth(scene, () => value)
const editorIn = (text) => readPiScreen(text).editor

test.each([
  ['empty', 'empty'],
  ['answered', 'empty'],
  ['shell', 'empty'],
  ['working', 'empty'],
  ['queued', 'empty'],
  ['draft', 'draft'],
  ['bang', 'draft'],
  ['lines', 'draft'],
  ['completion', 'draft'],
  ['restored', 'draft'],
  ['picker', 'dialog'],
  ['settings', 'dialog'],
  ['search', 'dialog'],
  ['approval', 'dialog'],
  ['trust', 'dialog'],
  ['suspended', 'unrecognised'],
  ['exited', 'unrecognised'],
])('at any width, the scene "%s" reads as %s', (scene, editor) => {
  expect(atEachWidth(scene, editorIn)).toEqual(everywhere(scene, editor))
})

test.each([
  ['answered', false, 0],
  ['restored', false, 0],
  ['working', true, 0],
  ['queued', true, 1],
])('at any width, the scene "%s" tells of work and of queued messages', (scene, isWorking, count) => {
  const read = (text) => [readPiScreen(text).isWorking, readPiScreen(text).queued.length]
  expect(atEachWidth(scene, read)).toEqual(everywhere(scene, [isWorking, count]))
})

test('a queued message is known by how it begins', () => {
  expect(readPiScreen(SCREENS.queued[64]).queued).toEqual(['<agent-message from="dsh:orchestrator" to="w">'])
})

test('a picture of an empty editor, in an answer or in a draft, is not one', () => {
  const empty = SCREENS.empty[30]
  const drawn = SCREENS.draft[30].replace('half a thought', `half a thought\n${'─'.repeat(29)}\n`)
  expect(
    [`${empty}\n${SCREENS.approval[30]}`, `${empty}\n${SCREENS.trust[12]}`, drawn, ''].map(editorIn),
  ).not.toContain('empty')
})

test('while it works, a draft that looks like a list is a draft', () => {
  expect(editorIn(SCREENS.working[64].replace(/─\n\n─/, '─\nthen\n→ this\n─'))).toBe('draft')
})
