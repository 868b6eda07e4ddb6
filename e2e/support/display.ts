import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { createInterface } from 'node:readline'

const XVFB = '/usr/bin/Xvfb'

export const HAS_XVFB = existsSync(XVFB)

/** Windows on one display take the keyboard and the clipboard from each other, so tests that run at once each need one. */
export async function withOwnDisplay(work: () => Promise<void>): Promise<void> {
  const args = ['-displayfd', '1', '-nolisten', 'tcp', '-noreset', '-screen', '0', '1920x1200x24']
  const server = spawn(XVFB, args, { stdio: ['ignore', 'pipe', 'ignore'] })
  const [number] = await once(createInterface(server.stdout), 'line')
  process.env.DISPLAY = `:${number}`
  delete process.env.WAYLAND_DISPLAY
  delete process.env.XDG_SESSION_TYPE
  await work().finally(() => server.kill())
}
