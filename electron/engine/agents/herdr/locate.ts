import { homedir } from 'node:os'
import { delimiter, join } from 'node:path'
import type { Settings } from '#shared/settings.ts'
import { expandTilde, statsOf } from '../../places.ts'

/** Where installers put programs. An app that is started from the desktop has few of these on its PATH. */
export const USUAL_FOLDERS = [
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

/** Every file that a program's name may stand for, the likeliest first. */
function programsNamed(name: string, env: NodeJS.ProcessEnv, platform: NodeJS.Platform): string[] {
  const folders = [...(env.PATH ?? '').split(delimiter).filter(Boolean), ...USUAL_FOLDERS.map(expandTilde)]
  const candidates = /[/\\]/.test(name) ? [expandTilde(name)] : folders.map((folder) => join(folder, name))
  // On Windows, npm and VS Code put an sh script with the bare name beside their .cmd file.
  const endings = platform === 'win32' && !/\.(?:exe|cmd|bat)$/i.test(name) ? ['.exe', '.cmd', '.bat'] : ['']
  return candidates.flatMap((path) => endings.map((ending) => path + ending))
}

const isFile = (path: string): boolean => statsOf(path)?.isFile() ?? false

export function findProgram(name: string, env = process.env, platform = process.platform): string | undefined {
  return programsNamed(name, env, platform).find(isFile)
}

/** Never a batch file: prompts are among herdr's arguments, and cmd.exe ends an argument at a line break. */
export function findHerdr({ herdrBin }: Settings, env = process.env, platform = process.platform): string | undefined {
  const name = herdrBin || env.HERDR_BIN || env.HERDR_BIN_PATH || 'herdr'
  return programsNamed(name, env, platform).find((path) => !/\.(?:cmd|bat)$/i.test(path) && isFile(path))
}

/** The same socket that the `herdr` program would choose, unless the setting names another. */
export function socketPathOf({ socketPath }: Settings, env = process.env): string {
  if (env.HERDR_SOCKET_PATH || socketPath) return env.HERDR_SOCKET_PATH || expandTilde(socketPath)
  const config = env.XDG_CONFIG_HOME || (process.platform === 'win32' && env.APPDATA) || join(homedir(), '.config')
  const session = env.HERDR_SESSION && env.HERDR_SESSION !== 'default' ? ['sessions', env.HERDR_SESSION] : []
  return join(config, 'herdr', ...session, 'herdr.sock')
}
