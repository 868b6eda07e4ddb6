import { cpSync, mkdirSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { expect, test } from 'vitest'
import { openLibrary } from '#testing/library.ts'
import { sandbox } from '#testing/reading.ts'
import { ordinary } from '#testing/sessions.ts'
import { healthOf } from './library/health.ts'
import { foundHomes, placesFrom } from './places.ts'

test.each([
  ['linux', {}, join(homedir(), '.config')],
  ['linux', { XDG_CONFIG_HOME: '/config', DSH_HOME: ' ' }, '/config'],
  ['darwin', {}, join(homedir(), 'Library/Application Support')],
  ['win32', { APPDATA: '/roaming' }, '/roaming'],
])("on %s with %j, DSH Desktop's home is looked for as well", (platform, env, appData) => {
  expect(placesFrom(env, platform).homes).toEqual([join(homedir(), '.dsh'), resolve(appData, 'dsh-desktop/harness')])
})

test('DSH_HOME names the only home', () => {
  expect(placesFrom({ DSH_HOME: '~/mine' }).homes).toEqual([join(homedir(), 'mine')])
})

test("a folder that holds only herdr's tasks is no home, unless there is no other", () => {
  const box = sandbox()
  const places = { homes: [box.places.home, join(box.root, 'desktop')] }
  box.file('dsh/herdr/state.json', '{}')
  expect(foundHomes(places)).toEqual([box.places.home])
  mkdirSync(join(box.root, 'desktop/profiles'), { recursive: true })
  expect(foundHomes(places)).toEqual([join(box.root, 'desktop')])
})

test('each home is listed, and held to the rules of DSH on its own', async () => {
  const box = sandbox()
  const desktop = join(box.root, 'desktop')
  const log = ordinary()
  box.session(log)
  // A session that is in both is no duplicate, since no DSH reads both.
  cpSync(box.places.home, desktop, { recursive: true, preserveTimestamps: true })
  const stray = box.file('desktop/sessions/project/stray.jsonl.zstd', log.zstd())
  const library = await openLibrary({ places: { ...box.places, homes: [box.places.home, desktop] } })
  const files = await healthOf(library)
  expect(library.status.homes).toEqual([box.places.home, desktop])
  expect(files.map(({ findings }) => findings.map(({ kind }) => kind))).toEqual([['stray-file'], [], []])
  expect(files[0].path).toBe(stray)
})
