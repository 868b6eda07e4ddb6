import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { createServer } from 'node:net'
import { userInfo } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { OPENSSH } from '../../scripts/test-programs.js'
import { quoted, write } from './running-herdr.ts'

const program = (name) => join(OPENSSH, 'bin', name)
export const HAS_SSHD = existsSync(program('sshd'))

/**
 * Run by root, sshd wants an account and a folder that only installing it would make. So root runs it in a user
 * namespace, as an ordinary user who exists only there.
 */
function asOrdinaryUser(passwd, home) {
  if (process.getuid() !== 0) return { user: userInfo().username, wrapper: [] }
  write(passwd, `builder:x:1000:1000::${home}:/bin/sh\n`)
  const namespace = ['--unshare-user', '--uid', '1000', '--gid', '1000', '--die-with-parent']
  return {
    user: 'builder',
    wrapper: ['bwrap', ...namespace, '--dev-bind', '/', '/', '--ro-bind', passwd, '/etc/passwd'],
  }
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address()
  await once(server.close(), 'close')
  return port
}

/** A real sshd on loopback, whose logins land in `far`'s home. `ssh` is a client that knows it as "build-box". */
export async function startSshd(sandbox, far, { PATH = far.env.PATH } = {}) {
  const at = (name) => join(sandbox.root, 'ssh', name)
  const port = await freePort()
  const { user, wrapper } = asOrdinaryUser(at('passwd'), far.home)
  write(
    at('sshd_config'),
    `ListenAddress 127.0.0.1:${port}
HostKey ${at('host')}
AuthorizedKeysFile ${at('user.pub')}
PasswordAuthentication no
PermitUserRC no
StrictModes no
PidFile none
SetEnv "HOME=${far.home}" "PATH=${PATH}"
`,
  )
  write(
    at('config'),
    `Host build-box
HostName 127.0.0.1
Port ${port}
User ${user}
IdentityFile ${at('user')}
IdentityAgent none
UserKnownHostsFile ${at('known_hosts')}
StrictHostKeyChecking accept-new
KexAlgorithms curve25519-sha256
LogLevel ERROR
`,
  )
  const ssh = join(sandbox.root, '.local/bin/ssh')
  write(ssh, `#!/bin/sh\nexec ${quoted(program('ssh'))} -F ${quoted(at('config'))} "$@"\n`, 0o755)
  write(join(far.home, '.profile'), `echo Welcome to the build box\nPATH=${quoted(PATH)}\n`)
  for (const key of ['host', 'user'])
    execFileSync(program('ssh-keygen'), ['-q', '-t', 'ed25519', '-N', '', '-f', at(key)])

  const [command, ...args] = [...wrapper, program('sshd'), '-D', '-e', '-f', at('sshd_config')]
  const server = spawn(command, args, { stdio: ['ignore', 'ignore', 'pipe'] })
  const [line] = await once(createInterface(server.stderr), 'line')
  if (!line.includes('listening')) throw new Error(line)
  return { ssh, stop: () => server.kill() }
}
