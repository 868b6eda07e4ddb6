import { readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { defaultSettings, wholeNumberIn } from '#shared/settings.ts'
import { sandbox } from '#testing/reading.ts'
import { SettingsStore } from './settings-store.ts'

function storeWith(content) {
  const box = sandbox()
  const path = content === undefined ? join(box.places.data, 'settings.json') : box.file('data/settings.json', content)
  return { box, path, store: new SettingsStore(box.places.data) }
}

test('a value is kept for the next start', () => {
  const { box, store } = storeWith(undefined)
  store.set('theme', 'dark')
  store.set('folders', [box.root, `${box.root}/`])
  expect(new SettingsStore(box.places.data).values).toMatchObject({
    folders: [box.root],
    theme: 'dark',
    language: 'system',
  })
})

test.each([
  ['theme', 'purple'],
  ['folders', 'not a list'],
  ['folders', ['relative/path']],
  ['folders', ['/no/such/folder']],
])('%s refuses %j, and nothing changes', (name, value) => {
  const { store, path } = storeWith('{"theme":"dark"}')
  expect(() => store.set(name, value)).toThrow(
    expect.objectContaining({ problem: expect.objectContaining({ code: 'SETTING_INVALID' }) }),
  )
  expect(readFileSync(path, 'utf8')).toBe('{"theme":"dark"}')
})

test('a folder that is listed but unplugged does not block other changes', () => {
  const { box, store } = storeWith(JSON.stringify({ folders: ['/media/unplugged'] }))
  store.set('folders', ['/media/unplugged', box.root])
  expect(store.values.folders).toHaveLength(2)
})

const CLOSED = { enabled: false, agentsEnabled: false, allowResume: false, grantUnsandboxed: false }

describe('a restriction that cannot be read stays in force, and its line is named', () => {
  test.each([
    [
      'a trailing comma',
      '{\n"enabled": false,\n"allowCwd": ["/a"],\n}',
      3,
      { enabled: false, agentsEnabled: true, allowCwd: ['/a'] },
    ],
    ['a comment', '{\r\n// Not at night.\r\n"agentsEnabled": false}', 2, { enabled: true, agentsEnabled: false }],
    [
      'a string for a list',
      '{"theme": "dark",\n"allowCwd": "/a"}',
      2,
      { agentsEnabled: false, enabled: true, theme: 'dark' },
    ],
    ['a relative folder', '{"allowCwd": ["/a", "b"], "agentsEnabled": true}', 1, { agentsEnabled: false }],
    ['a quoted switch', '{\n\n"enabled": "false"}', 3, { enabled: false, agentsEnabled: true }],
    ['a null', '{"allowResume": null}', 1, { allowResume: false }],
    ['two values', '{"enabled": false,\n"enabled": true}', 2, { enabled: false }],
    ['a misspelled key', '{"agentEnabled": false}', 1, { agentsEnabled: false }],
    ['a key in another style', '{"allow_cwd": ["/a"]}', 1, { agentsEnabled: false }],
    ['a key in a section', '{"tools": {\n"enabled": false}}', 2, { enabled: false }],
    ['a quoted limit', '{"maxParallelAgents": "2"}', 1, { maxParallelAgents: 1 }],
    ['a limit out of range', '{"maxParallelAgents": 99}', 1, { maxParallelAgents: 3 }],
    ['a later format', '{"formatVersion": 2, "enabled": "never"}', 1, { enabled: false }],
    [
      'a missing comma',
      '{"grantUnsandboxed": true,\n"theme": "dark"\n"language": "zh"}',
      3,
      { ...CLOSED, theme: 'dark', language: 'zh' },
    ],
    ['single backslashes', '{\n"allowCwd": ["C:\\Work"]}', 2, CLOSED],
    ['a file cut short', '{\n"theme": "dark",', 2, CLOSED],
    ['an empty file', '', 1, CLOSED],
    ['a list', '[]', 1, CLOSED],
    ['UTF-16', Buffer.from('\uFEFF{}', 'utf16le'), 1, CLOSED],
    ['Latin-1', Buffer.from('{\n"allowCwd": ["/caf\u00E9"]}', 'latin1'), 2, CLOSED],
  ])('%s', (_name, content, line, values) => {
    const { store, path } = storeWith(content)
    expect(store.values).toMatchObject(values)
    expect(store.problem).toMatchObject({
      code: 'SETTINGS_UNREADABLE',
      line,
      message: expect.stringContaining(`Line ${line} of ${path}`),
    })
    expect(readFileSync(path)).toEqual(Buffer.from(content))
  })

  test('a link that leads nowhere', () => {
    const { box, store, path } = storeWith(undefined)
    box.file('data/other', '')
    symlinkSync('unplugged', path)
    expect(store.values).toMatchObject(CLOSED)
    expect(() => store.set('theme', 'dark')).toThrow('cannot be read')
  })

  test('on the command line', () => {
    const { box } = storeWith('{\n"allowCwd": "/a"\n}')
    const spawn = () => JSON.parse(box.run('agents', 'spawn', 'Go.', '--json').stderr)
    expect(spawn()).toMatchObject({ code: 'SETTINGS_UNREADABLE', line: 2 })
    expect(JSON.parse(box.run('list', '--json').stderr)).toMatchObject({ warning: 'SETTINGS_UNREADABLE' })
    box.file('data/settings.json', '{\n"agentsEnabled": false,\n}')
    expect(spawn()).toMatchObject({ code: 'SPAWN_REFUSED' })
    expect(box.run('agents', 'spawn', 'Go.').stderr).toMatch(
      /^Warning: Line 2 of .*trailing comma.*\nStarting agents is turned off/,
    )
  })
})

test('a change leaves the comments and the faults of other settings, and ends the faults of its own', () => {
  const { store, path } = storeWith(
    '{\n  // Mine.\n  "allowCwd": "/a",\n  "Enabled": false,\n  "tools": { "enabled": 1 },\n  "enabled": 0,\n  "enabled": 2,\n}\n',
  )
  store.set('theme', 'dark')
  expect(store.values).toMatchObject({ theme: 'dark', agentsEnabled: false, enabled: false })
  store.set('enabled', true)
  expect(store.values).toMatchObject({ agentsEnabled: false, enabled: true })
  store.set('allowCwd', ['/a'])
  expect(store.values).toEqual({ ...defaultSettings(), theme: 'dark', allowCwd: ['/a'] })
  expect(readFileSync(path, 'utf8')).toContain('// Mine.')
})

test('a change to a broken file keeps it aside, and lifts no restriction', () => {
  const content = '{"language": "zh" "grantUnsandboxed": true'
  const { box, store } = storeWith(content)
  store.set('theme', 'light')
  expect(readFileSync(store.problem.name, 'utf8')).toBe(content)
  const { values, problem } = new SettingsStore(box.places.data)
  expect([values, problem]).toEqual([{ ...defaultSettings(), ...CLOSED, theme: 'light', language: 'zh' }, undefined])
})

test('one bad item is named, and does not cost a list its others', () => {
  const { box, store } = storeWith('{"folders": ["/media/logs", "logs"]}')
  expect(store.problem.message).toMatch(/^Line 1 .* cannot hold "logs"\.$/)
  store.set('folders', [...store.values.folders, box.root])
  expect(store.values.folders).toEqual(['/media/logs', box.root])
})

test('an edit by hand applies at the next use', () => {
  const { box, store } = storeWith('{"enabled": true}')
  expect(store.values.enabled).toBe(true)
  box.file('data/settings.json', '{"enabled": false}')
  expect(store.values.enabled).toBe(false)
})

test('no setting is taken for a slip of another', () => {
  const { store } = storeWith(JSON.stringify({ ...defaultSettings(), notifications: { enabled: 1 }, layout: 'wide' }))
  expect([store.values, store.problem]).toEqual([defaultSettings(), undefined])
})

test('a refusal names the entry at fault, and no key', () => {
  const { store } = storeWith(undefined)
  expect(() => store.set('allowCwd', ['/a', 'relative'])).toThrow(/^"relative" cannot be in this list\.$/)
  expect(() => store.set('defaultKind', '?')).toThrow(/^That is not a value that this setting can have\.$/)
})

test('a typed number is whole, or is none', () => {
  expect(['0', ' 15 ', '40,000', '１，５００', '1 800 000'].map(wholeNumberIn)).toEqual([
    0, 15, 40_000, 1500, 1_800_000,
  ])
  expect(
    ['', ' ', '1,5', '0,500', '1.000', '1e3', '0x10', '-1', '5s'].filter((text) => wholeNumberIn(text) !== undefined),
  ).toEqual([])
})

test('a file saved by a Windows editor is read, and keys of other versions survive a change', () => {
  const { store, path } = storeWith('\uFEFF{\r\n  "theme": "dark",\r\n  "later": 1\r\n}\r\n')
  store.set('language', 'zh')
  expect(store.problem).toBeUndefined()
  expect(JSON.parse(readFileSync(path, 'utf8'))).toEqual({ formatVersion: 1, theme: 'dark', later: 1, language: 'zh' })
})

test('a file in a newer format is never written', () => {
  const content = '{"formatVersion":2,"theme":"sepia","language":"zh"}'
  const { store, path } = storeWith(content)
  expect(() => store.set('theme', 'dark')).toThrow('newer DSH Companion')
  expect([store.values.language, readFileSync(path, 'utf8')]).toEqual(['zh', content])
})
