import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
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

test.each(['{"theme": "dark",', '[]', '{"theme":"purple","language":"zh"}'])(
  'the unreadable file %j is kept aside',
  (content) => {
    const { store } = storeWith(content)
    store.set('theme', 'light')
    expect(readFileSync(store.problem.name, 'utf8')).toBe(content)
    expect(store.values).toMatchObject({ theme: 'light', language: content.includes('zh') ? 'zh' : 'system' })
  },
)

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
