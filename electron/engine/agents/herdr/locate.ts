import { homedir } from 'node:os'
import { delimiter, join } from 'node:path'
import type { Settings } from '#shared/settings.ts'
import { expandTilde, statsOf } from '../../places.ts'

/** Where installers put programs. An app that is started from the desktop has few of these on its PATH. */
const USUAL_FOLDERS = [
  '~/.local/bin',
  '~/.cargo/bin',
  '~/.local/share/mise/shims',
  '~/.nix-profile/bin',
  '/opt/homebrew/bin',
  '/usr/local/bin',
  '/home/linuxbrew/.linuxbrew/bin',
  '/run/current-system/sw/bin',
  '/nix/var/nix/profiles/default/bin',
]

export function findProgram(name: string, env = process.env): string | undefined {
  const folders = [...(env.PATH ?? '').split(delimiter).filter(Boolean), ...USUAL_FOLDERS.map(expandTilde)]
  const candidates = /[/\\]/.test(name) ? [expandTilde(name)] : folders.map((folder) => join(folder, name))
  return candidates
    .flatMap((path) => (process.platform === 'win32' ? [`${path}.exe`, path] : path))
    .find((path) => statsOf(path)?.isFile())
}

export function findHerdr({ herdrBin }: Settings, env = process.env): string | undefined {
  return findProgram(herdrBin || env.HERDR_BIN || env.HERDR_BIN_PATH || 'herdr', env)
}

/** The same socket that the `herdr` program would choose, unless the setting names another. */
export function socketPathOf({ socketPath }: Settings, env = process.env): string {
  if (env.HERDR_SOCKET_PATH || socketPath) return env.HERDR_SOCKET_PATH || expandTilde(socketPath)
  const config = env.XDG_CONFIG_HOME || (process.platform === 'win32' && env.APPDATA) || join(homedir(), '.config')
  const session = env.HERDR_SESSION && env.HERDR_SESSION !== 'default' ? ['sessions', env.HERDR_SESSION] : []
  return join(config, 'herdr', ...session, 'herdr.sock')
}
