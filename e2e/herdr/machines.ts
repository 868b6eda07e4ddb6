import { spawnSync } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { quoted } from './shell.ts'

/** Saved machines. Each is an SSH target and one of the sessions there. */
export class Machines {
  constructor(file) {
    this.file = file
  }

  list() {
    return existsSync(this.file) ? JSON.parse(readFileSync(this.file, 'utf8')) : []
  }

  add(target, label, session = 'default') {
    const added = { id: randomBytes(16).toString('hex'), label, target, session, enabled: true, selected: false }
    writeFileSync(this.file, JSON.stringify([...this.list(), added]))
  }

  find(name) {
    return this.list().find(({ id, label }) => id === name || label === name)
  }
}

/** Whether the command succeeded. herdr finds itself there even where the login's PATH does not. */
export function runOn({ target, session }, args) {
  const command = `PATH="$PATH:$HOME/.local/bin" herdr ${['--session', session, ...args].map(quoted).join(' ')}`
  return spawnSync('ssh', ['-T', target, command], { stdio: 'inherit' }).status === 0
}
