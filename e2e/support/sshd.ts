import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdirSync } from 'node:fs'
import { createServer } from 'node:net'
import { userInfo } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { quoted, write } from './running-herdr.ts'

const SSHD = '/usr/sbin/sshd'
export const HAS_SSHD = existsSync(SSHD)

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address()
  await once(server.close(), 'close')
  return port
}

/** A real sshd on loopback, whose logins land in `far`'s home. `ssh` is a client that knows it as "build-box". */
export async function startSshd(sandbox, far) {
  const at = (name) => join(sandbox.root, 'ssh', name)
  const port = await freePort()
  write(
    at('sshd_config'),
    `ListenAddress 127.0.0.1:${port}
HostKey ${at('host')}
AuthorizedKeysFile ${at('user.pub')}
PasswordAuthentication no
PermitUserRC no
StrictModes no
PidFile none
SetEnv "HOME=${far.home}" "PATH=${far.env.PATH}"
`,
  )
  write(
    at('config'),
    `Host build-box
HostName 127.0.0.1
Port ${port}
User ${userInfo().username}
IdentityFile ${at('user')}
IdentityAgent none
UserKnownHostsFile ${at('known_hosts')}
StrictHostKeyChecking accept-new
KexAlgorithms curve25519-sha256
LogLevel ERROR
`,
  )
  const ssh = join(sandbox.root, '.local/bin/ssh')
  write(ssh, `#!/bin/sh\nexec /usr/bin/ssh -F ${quoted(at('config'))} "$@"\n`, 0o755)
  write(join(far.home, '.profile'), `echo Welcome to the build box\nPATH=${quoted(far.env.PATH)}\n`)
  for (const key of ['host', 'user']) execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', at(key)])
  // Run by root, sshd needs this folder, which its service would make.
  if (process.getuid() === 0) mkdirSync('/run/sshd', { recursive: true })

  const server = spawn(SSHD, ['-D', '-e', '-f', at('sshd_config')], { stdio: ['ignore', 'ignore', 'pipe'] })
  const [line] = await once(createInterface(server.stderr), 'line')
  if (!line.includes('listening')) throw new Error(line)
  return { ssh, stop: () => server.kill() }
}
