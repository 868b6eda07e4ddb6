import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { defaultSettings } from '#shared/settings.ts'
import { problemOf, sandbox } from '#testing/reading.ts'
import { findHerdr, findProgram } from './agents/herdr/locate.ts'
import { overCli } from './agents/herdr/transports.ts'
import { whenReleased } from './replace-file.ts'

/** What we do about Windows, as far as it can be shown on any system. */

function failing(code, times) {
  return vi.fn(() => {
    if (times-- > 0) throw Object.assign(new Error(code), { code })
  })
}

test('a file that another program has open is waited for, but not for ever', () => {
  const brief = failing('EPERM', 2)
  whenReleased(brief, 'win32')
  expect(brief).toHaveBeenCalledTimes(3)
  expect(() => whenReleased(failing('EBUSY', Infinity), 'win32')).toThrow('EBUSY')
  expect(() => whenReleased(failing('ENOSPC', 1), 'win32')).toThrow('ENOSPC')
  expect(() => whenReleased(failing('EPERM', 1), 'linux')).toThrow('EPERM')
})

test('a .cmd program is taken, and never the sh script beside it', () => {
  const box = sandbox()
  const [script, command] = ['bin/code', 'bin/code.cmd', 'bin/herdr.cmd'].map((name) => box.file(name, ''))
  const env = { PATH: join(box.root, 'bin') }
  for (const name of ['code', 'code.cmd', script]) expect(findProgram(name, env, 'win32')).toBe(command)
  expect(findProgram('code', env, 'linux')).toBe(script)
  expect(findHerdr(defaultSettings(), env, 'win32')).toBeUndefined()
  const program = box.file('bin/herdr.exe', '')
  expect(findHerdr(defaultSettings(), env, 'win32')).toBe(program)
})

test('a text that no command line holds is refused as that', async () => {
  const request = { argv: ['x'.repeat(4_000_000)] }
  expect(await problemOf(overCli([process.execPath], {}, request))).toMatchObject({ reason: 'command-too-long' })
})
