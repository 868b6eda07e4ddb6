import { globSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { expect, test } from 'vitest'
import { DATA, HAS_DATA } from '#testing/sandbox.ts'
import { kindOf } from './kinds.ts'

const RULE = '─'.repeat(40)
const read = (kind, ...lines) => kindOf(kind).readScreen(lines.join('\r\n'))
const ruled = (kind, above, inside, footer = '  model · ~/shop') => read(kind, ...above, RULE, ...inside, RULE, footer)
const barred = (above, inside, name = 'Build · demo') =>
  read(
    'opencode',
    ...above,
    ...['', ...inside, '', name].map((line) => `  ┃  ${line}`),
    `  ╹${'▀'.repeat(40)}`,
    ' ~/shop',
  )

function expected(kind, scene) {
  if (scene === 'first-run-offline') return { editor: 'unrecognised' }
  const asks =
    /^(?:approval|folder-trust|model-notice|add-dir|api-key)/.test(scene) || `${kind} ${scene}` === 'codex first-run'
  return asks ? { editor: 'dialog' } : { editor: 'empty', isWorking: /^(?:working|retrying)/.test(scene) }
}

test.skipIf(!HAS_DATA).each(['codex', 'claude-code', 'opencode'])(
  'each recorded screen of %s is read rightly',
  (kind) => {
    const paths = globSync(join(DATA, 'agents', kind, 'screens/*.txt'))
    const byName = (value) => Object.fromEntries(paths.map((path) => [basename(path), value(path)]))
    expect(paths.length).toBeGreaterThan(20)
    expect(byName((path) => read(kind, readFileSync(path, 'utf8')))).toMatchObject(
      byName((path) => expected(kind, basename(path).split('.')[0])),
    )
  },
)

test.each([
  ['a suggestion', ['❯ \x1b[0;7mr\x1b[0;2mun the tests\x1b[0m  '], 'empty'],
  ['the cursor alone', ['\x1b[0;38;5;2m❯ \x1b[0;7m \x1b[0m'], 'empty'],
  ['a letter under the cursor', ['❯ \x1b[0;7mr\x1b[0m  '], 'draft'],
  ['text in a colour that has a 2 in it', ['❯ \x1b[0;38;2;2;2;2mrun\x1b[0m'], 'draft'],
  ['text on its second line', ['❯', '  run'], 'draft'],
  ['the mode that runs a command', ['!'], 'draft'],
  ['text that looks like a dialog', ['❯ 1. Yes', '  enter to confirm'], 'draft'],
])('an editor with %s', (_name, inside, editor) => expect(ruled('claude', [], inside).editor).toBe(editor))

test("Codex's editor is not believed while it loads, since a question of trust may follow", () => {
  expect(ruled('codex', ['  loading'], ['› Ask Codex to do anything'], '  ? for shortcuts').editor).toBe('unrecognised')
})

test('a command that Codex has left running is seen, and one that it only quotes is not', () => {
  const running = '  1 background terminal running · /ps to view · /stop to close'
  expect(ruled('codex', [running, ''], ['›']).stopCommand).toBe('/stop')
  expect(ruled('codex', [running, '• That was its screen.'], ['›']).stopCommand).toBeUndefined()
})

test('queued messages are counted', () => {
  const codex = ['• Messages to be submitted after next tool call', '  ↳ One', '    more', '  ↳ Two']
  expect(ruled('codex', codex, ['›']).queued).toEqual(['One', 'Two'])
  const claude = ['❯ Read', '❯ One', '  more', '  ⎿  Queued · ctrl+x ctrl+s to send now']
  expect(ruled('claude', claude, ['❯']).queued).toEqual(['One'])
})

test("Claude Code's dialog over a draft is a dialog, which Enter does not answer", () => {
  const above = [' Do you want to proceed?', '   1. Yes', '  Send or clear your message to answer · ctrl+s to stash']
  expect(ruled('claude', above, ['❯ Hello'])).toMatchObject({ editor: 'dialog', enterSends: true })
})

test("opencode's picker, draft and shell mode are in the way, and its sidebar is not", () => {
  expect(barred(['       Select model          esc', ''], ['']).editor).toBe('dialog')
  expect(barred([''], ['[Pasted ~3 lines]']).editor).toBe('draft')
  expect(barred([''], [''], 'Shell').editor).toBe('draft')
  expect(barred([''], [`${' '.repeat(44)}~/shop:main`]).editor).toBe('empty')
})

test('the button that opencode marks only by its colour is named', () => {
  const button = (text, colour) => `\x1b[0m\x1b[48;5;${colour}m ${text} \x1b[0;48;5;234m  `
  const row = button('Allow once', 234) + button('Allow always', 215) + button('Reject', 234)
  expect(read('opencode', '  ┃  △ Permission required', row)).toMatchObject({
    editor: 'dialog',
    marked: 'Allow always',
  })
})
