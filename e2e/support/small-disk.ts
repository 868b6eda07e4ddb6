import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { appendFileSync, chmodSync, mkdirSync, rmSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { CLI, ROOT } from '#testing/sandbox.ts'

const OWN_MOUNTS = ['--map-root-user', '--mount']
const MOUNT = 'mount -t tmpfs -o size=16m tmpfs "$0"'
const FILLER = Buffer.alloc(16 * 2 ** 20)

/** Any user can do this, unless the system has turned user namespaces off. */
export const CAN_MOUNT = spawnSync('unshare', [...OWN_MOUNTS, 'sh', '-c', MOUNT, ROOT]).status === 0

/** A real file system of 16 MB as a sandbox's data folder. Only the programs that are started through this see it. */
export class SmallDisk {
  constructor(sandbox) {
    this.sandbox = sandbox
  }

  async mount() {
    const { data } = this.sandbox.places
    mkdirSync(data, { recursive: true })
    this.holder = spawn('unshare', [...OWN_MOUNTS, 'sh', '-c', `${MOUNT} && echo && cat`, data])
    await once(this.holder.stdout, 'data')
    this.folder = `/proc/${this.holder.pid}/root${data}`
    this.enter = ['--user', '--mount', '--preserve-credentials', '--target', String(this.holder.pid)]
    const electron = createRequire(import.meta.url)('electron')
    const script = `#!/bin/sh\nexec nsenter ${this.enter.join(' ')} '${electron}' '${ROOT}' --no-sandbox "$@"\n`
    this.executablePath = this.sandbox.file('app.sh', script)
    chmodSync(this.executablePath, 0o700)
    return this
  }

  run(env, ...args) {
    const options = { env: { ...this.sandbox.env, ...env }, encoding: 'utf8' }
    return spawnSync('nsenter', [...this.enter, process.execPath, CLI, ...args], options)
  }

  /** Keeps it full, since the app gives room back whenever it replaces or removes a file. */
  fill() {
    try {
      appendFileSync(join(this.folder, 'filler'), FILLER)
    } catch (error) {
      if (error.code !== 'ENOSPC') throw error
    }
    this.filling ??= setInterval(() => this.fill(), 1)
  }

  free() {
    clearInterval(this.filling)
    rmSync(join(this.folder, 'filler'))
  }

  unmount() {
    clearInterval(this.filling)
    this.holder?.stdin.end()
  }
}
