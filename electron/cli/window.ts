import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createRequire } from 'node:module'
import { join, resolve } from 'node:path'
import { fail, messageOf } from '#shared/errors.ts'
import { APP_ROOT, SAMPLES } from '../resources.ts'
import { printLines } from './output.ts'
import { reportSession } from './session.ts'

function hasDisplay(): boolean {
  return process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY)
}

/** Loading the `electron` package outside Electron gives the path of its program, downloading it if need be. */
function electronPath(): string {
  try {
    return createRequire(join(APP_ROOT, 'package.json'))('electron') as string
  } catch (error) {
    fail('no-electron', { detail: messageOf(error).split('\n')[0] })
  }
}

export async function openWindow(files: string[], signal: AbortSignal): Promise<void> {
  if (!hasDisplay()) return reportInstead(files, signal)
  // Chromium refuses to start its sandbox as root.
  const flags = process.getuid?.() === 0 ? ['--no-sandbox'] : []
  // Editors built on Electron set this in their terminals, and it would turn ours into plain Node.
  const { ELECTRON_RUN_AS_NODE: _, ...env } = process.env
  const child = spawn(electronPath(), [APP_ROOT, ...flags, ...files.map((file) => resolve(file))], {
    stdio: 'inherit',
    env,
  })
  for (const name of ['SIGINT', 'SIGTERM'] as const) process.on(name, () => child.kill(name))
  const [code] = (await once(child, 'exit').catch((error: unknown) =>
    fail('no-electron', { detail: messageOf(error) }),
  )) as [number | null]
  process.exitCode = code ?? 1
}

async function reportInstead(files: string[], signal: AbortSignal): Promise<void> {
  printLines([
    `There is no display, so the window cannot open. Here is the report of ${files.length > 0 ? 'what you gave' : 'a sample session'}.`,
  ])
  for (const source of files.length > 0 ? files : SAMPLES.slice(0, 1)) {
    printLines([''])
    await reportSession({ source, salvage: true }, signal)
  }
}
