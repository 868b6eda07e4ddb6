import { existsSync, lstatSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { parse } from 'yaml'
import { sandbox } from '#testing/reading.ts'
import { ReportFile } from '../../plugin/report-file.ts'
import { chooseAddress } from '../messaging/address.ts'
import { hostReports } from './host-reports.ts'
import { rowIn, withoutRow, withRow } from './patch-text.ts'

const THEIRS = { id: 'telemetry', disabled: true }
const PATCHES = {
  'with comments': '# Mine\n- id: telemetry # off\n  disabled: true\n\n# The end\n',
  'from Notepad': '\uFEFF- id: telemetry\r\n  disabled: true\r\n',
  'without a last newline': '- id: telemetry\n  disabled: true',
  indented: '---\n  - id: telemetry\n    disabled: true\n',
  'in brackets': '# Mine\n[{ id: telemetry, disabled: true }]\n',
}

function homeWith(patch) {
  const box = sandbox()
  const path = join(box.places.home, 'cordis.patch.yml')
  if (patch !== undefined) box.file('dsh/cordis.patch.yml', patch)
  return { box, path, text: () => readFileSync(path, 'utf8'), run: (action) => box.run('plugin', action, '--yes') }
}

describe("DSH's patch file", () => {
  test.each(Object.entries(PATCHES))('%s, it gains one row and is given back byte for byte', (_name, patch) => {
    const { path, text, run } = homeWith(patch)
    run('install')
    run('install')
    expect(parse(text().replace('\uFEFF', ''))).toEqual([
      THEIRS,
      { insert: [{ id: 'dsh-companion', name: expect.stringMatching(/index\.js$/) }] },
    ])
    for (const comment of patch.match(/#.*/g) ?? []) expect(text()).toContain(comment)
    expect(readFileSync(`${path}.before-dsh-companion`, 'utf8')).toBe(patch)
    run('remove')
    expect(text()).toBe(patch)
  })

  test('what was added after the row survives its removal, with its !!js tag', () => {
    const { box, text, run } = homeWith('[]\n')
    const later = '- id: model\n  config:\n    key: !!js process.env.KEY # secret\n'
    run('install')
    box.file('dsh/cordis.patch.yml', text() + later)
    run('remove')
    expect(text()).toBe(later)
  })

  const ROW = '- insert:\n    - id: dsh-companion\n      name: x\n'
  test.each([
    ['- id: a\n\n# - id: parked\n' + ROW + '    # - id: later\n', '- id: a\n\n# - id: parked\n    # - id: later\n'],
    [`\uFEFF# Mine\n${ROW}-   id:  a\n`.replaceAll('\n', '\r\n'), '\uFEFF# Mine\r\n-   id:  a\r\n'],
    [ROW + '    - id: mine # kept\n' + ROW, '- insert:\n    - id: mine # kept\n'],
    ['- insert: [{ id: dsh-companion, name: x }, {id: b}]\n', '- insert: [{id: b}]\n'],
    ['---\n# Mine\n' + ROW + '...\n', '---\n# Mine\n[]\n...\n'],
  ])('from %j, the row goes and nothing else', (text, left) => {
    expect(withoutRow(text)).toBe(left)
  })

  test.each(['# Mine\n[]\n', '\uFEFF# Mine\r\n[]\r\n', '[ {id: a}, ] # Mine\n', '- id: a\n...\n'])(
    '%j comes back without the help of its backup',
    (text) => {
      const moved = withRow(withRow(text, 'old'), 'new')
      expect([rowIn(moved), withoutRow(moved)]).toEqual(['new', text])
    },
  )

  test('one that was not there is not left behind, and a link stays a link', () => {
    const { box, path, run } = homeWith(undefined)
    run('install')
    run('remove')
    expect([path, join(box.places.home, 'dsh-companion-plugin')].filter(existsSync)).toEqual([])
    symlinkSync(join(box.root, 'dotfiles/patch.yml'), path)
    expect(run('install').stderr).toContain('PATCH_UNUSABLE')
    box.file('dotfiles/patch.yml', '[]\n')
    expect(run('install').status).toBe(0)
    expect(lstatSync(path).isSymbolicLink()).toBe(true)
  })

  test.each(['- id: [', 'id: telemetry\n', Buffer.from('\uFEFF[]', 'utf16le')])(
    '%j is refused, and left alone',
    (patch) => {
      const { path, run } = homeWith(patch)
      expect(run('install')).toMatchObject({ status: 1, stderr: expect.stringContaining('PATCH_UNUSABLE') })
      expect(readFileSync(path)).toEqual(Buffer.from(patch))
    },
  )

  test('without a yes, the change is shown and not made', () => {
    const { box, text } = homeWith('[]\n')
    expect(box.run('plugin', 'install')).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('id: dsh-companion'),
    })
    expect(text()).toBe('[]\n')
  })
})

describe('the address that a plugin hands over', () => {
  const shared = ['http://127.0.0.1:4100/?token=secret']

  test('it is used where the user has named none, and its token goes to no other origin', () => {
    const paired = { origin: 'http://127.0.0.1:4100', token: 'secret' }
    expect(chooseAddress(undefined, '', shared)).toEqual({ address: paired, source: 'plugin' })
    expect(chooseAddress(undefined, paired.origin, shared).address).toEqual(paired)
    expect(chooseAddress('http://127.0.0.1:4200', '', shared).address.token).toBeUndefined()
  })

  test('it counts only for its own home', () => {
    const { places } = sandbox()
    new ReportFile({ ...places, build: 'build' }).write(
      { missingServices: [], takenTools: [], isMountedTwice: false },
      shared[0],
    )
    expect(hostReports(places)).toMatchObject([{ address: shared[0] }])
    expect(hostReports({ ...places, homes: ['/elsewhere'] })).toEqual([])
  })
})

test('without DSH_HOME, the commands act on each home that is found, or on the one that is named', () => {
  const box = sandbox()
  const { DSH_HOME: _, ...env } = box.env
  Object.defineProperty(box, 'env', { value: env })
  const desktopData = { darwin: 'Library/Application Support', win32: 'AppData/Roaming' }[process.platform] ?? '.config'
  const [usual, desktop] = ['.dsh', `${desktopData}/dsh-desktop/harness`].map((name) => join(box.root, name))
  for (const home of [usual, desktop]) mkdirSync(join(home, 'sessions'), { recursive: true })
  const installedIn = (...args) =>
    JSON.parse(box.run('plugin', ...args, '--json').stdout).homes.flatMap(({ home, current }) => (current ? home : []))

  expect(installedIn('install', '--yes')).toEqual([usual, desktop])
  box.run('plugin', 'remove', '--yes', '--home', usual)
  expect(installedIn('status')).toEqual([desktop])
  const { checks } = JSON.parse(box.run('doctor', '--json').stdout)
  expect(checks.filter(({ label }) => /^(DSH's home|Plugin installed)/.test(label))).toMatchObject([
    { status: 'ok', detail: usual },
    { status: 'ok', detail: desktop },
    { status: 'warn', detail: `The plugin is not installed in ${usual}.` },
    { status: 'ok', detail: join(desktop, 'dsh-companion-plugin') },
  ])
  expect(box.run('plugin', 'install', '--yes', '--home', 'mistyped').stderr).toContain('mistyped is not a folder')
})
