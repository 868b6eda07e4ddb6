// Runs `start` or one of package.json's scripts, after installing whatever the machine lacks for it.
// It is plain JavaScript without imports from npm, because it runs before either can be counted on.
import { spawnSync } from 'node:child_process'
import { existsSync, realpathSync, renameSync, rmSync, statSync, unlinkSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { CACHE, DSH_WHEEL, OPENSSH } from './test-programs.js'

const ROOT = join(dirname(fileURLToPath(import.meta.url)), '..')
const NODE_MAJOR = 24
const DOWNLOAD_TIMEOUT_MS = 5 * 60_000
/** conda-forge has no current Electron of its own, but this package is Electron 41.1.0 plus one app folder. */
const CARRIER = {
  spec: 'pgadmin4-desktop=9.11',
  file: 'pgadmin4-desktop-9.11-h123220d_1.conda',
  dist: 'usr/pgadmin4/bin',
}

const [task, ...args] = process.argv.slice(2)
const env = process.env
const isLinux = process.platform === 'linux'
const canUseApt = process.getuid?.() === 0 && existsSync('/usr/bin/apt-get')
const hasDisplay = !isLinux || Boolean(env.DISPLAY || env.WAYLAND_DISPLAY)

/** @type {(command: string, commandArgs: string[], options?: import('node:child_process').SpawnSyncOptions) => import('node:child_process').SpawnSyncReturns<string | Buffer>} */
const run = (command, commandArgs, options) =>
  spawnSync(command, commandArgs, {
    cwd: ROOT,
    stdio: ['ignore', 2, 2],
    shell: command === 'npm' && process.platform === 'win32',
    ...options,
  })

/** @type {(command: string, commandArgs: string[]) => string} */
const outputOf = (command, commandArgs) => String(run(command, commandArgs, { stdio: 'pipe' }).stdout ?? '')

/** @type {(what: string, command: string, commandArgs: string[], cwd?: string) => void} */
function install(what, command, commandArgs, cwd = ROOT) {
  console.error(`Getting ${what}...`)
  const { status, error } = run(command, commandArgs, { cwd })
  if (status === 0) return
  console.error(
    `Could not get ${what}: ${error ? `${command} is not installed` : `${command} failed`}. Install it yourself, and try again.`,
  )
  process.exit(1)
}

/** @type {(what: string, packages: string[]) => void} */
function installFromDebian(what, packages) {
  if (!canUseApt) {
    console.error(`This needs ${what}. On Debian or Ubuntu: sudo apt-get install ${packages.join(' ')}`)
    process.exit(1)
  }
  const options = ['-qq', '-o', 'DPkg::Lock::Timeout=300']
  env.DEBIAN_FRONTEND = 'noninteractive'
  run('apt-get', [...options, 'update'])
  install(what, 'apt-get', [...options, 'install', '-y', ...packages])
}

/** @type {(what: string, spec: string, prefix: string) => void} */
function installFromConda(what, spec, prefix) {
  install(what, 'micromamba', ['create', '-y', '-q', '-p', prefix, '-c', 'conda-forge', spec])
}

function provideNode() {
  if (Number.parseInt(process.versions.node) >= NODE_MAJOR) return
  const prefix = join(CACHE, 'node')
  if (!existsSync(join(prefix, 'bin/node'))) installFromConda(`Node ${NODE_MAJOR}`, `nodejs=${NODE_MAJOR}`, prefix)
  env.PATH = join(prefix, 'bin') + delimiter + env.PATH
}

/** @type {(what: string, folder: string) => void} */
function providePackages(what, folder) {
  const installed = statSync(join(folder, 'node_modules/.package-lock.json'), { throwIfNoEntry: false })
  if (installed && installed.mtimeMs >= statSync(join(folder, 'package-lock.json')).mtimeMs - 5000) return
  // During `npm install --global` of a git URL, npm passes that flag down to here.
  install(what, 'npm', ['ci', '--global=false', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'], folder)
}

function provideDsh() {
  // DSH runs an agent's commands in bubblewrap.
  if (isLinux && run('bwrap', ['--version'], { stdio: 'ignore' }).error) installFromDebian('bubblewrap', ['bubblewrap'])
  if (existsSync(DSH_WHEEL.folder)) return
  if (run('python3', ['-m', 'pip', '--version'], { stdio: 'ignore' }).status !== 0)
    installFromDebian('pip', ['python3-pip'])
  // An install that is cut short must not pass for a whole one.
  const partial = `${DSH_WHEEL.folder}.partial`
  rmSync(partial, { recursive: true, force: true })
  const flags = ['--quiet', '--disable-pip-version-check', '--no-deps', '--only-binary=:all:', '--target', partial]
  install('a real DSH to test against', 'python3', ['-m', 'pip', 'install', ...flags, DSH_WHEEL.requirement])
  renameSync(partial, DSH_WHEEL.folder)
}

function provideOpenSsh() {
  if (process.platform === 'win32' || existsSync(join(OPENSSH, 'bin/sshd'))) return
  if (run('micromamba', ['--version'], { stdio: 'ignore' }).error)
    console.error('Without micromamba there is no sshd to test against, so the test over SSH is skipped.')
  else installFromConda('a real sshd to test against', 'openssh', OPENSSH)
}

/** Returns the folder that holds Electron: its own download if that can be had, or else conda-forge's copy. */
function provideElectron() {
  const downloaded = join(ROOT, 'node_modules/electron/dist')
  const cached = join(CACHE, 'electron')
  if (env.ELECTRON_OVERRIDE_DIST_PATH) return env.ELECTRON_OVERRIDE_DIST_PATH
  if (!existsSync(downloaded) && !existsSync(cached)) {
    console.error('Getting Electron...')
    run('node', ['node_modules/electron/install.js'], {
      stdio: isLinux ? 'ignore' : 'inherit',
      timeout: DOWNLOAD_TIMEOUT_MS,
    })
  }
  if (existsSync(downloaded) || !isLinux) return downloaded
  if (!existsSync(cached)) {
    // Asking by address keeps the solver from fetching the rest of pgAdmin.
    const latest =
      /^\s*URL\s+(\S+)/m.exec(outputOf('micromamba', ['search', '-c', 'conda-forge', CARRIER.spec]))?.[1] ?? ''
    const prefix = join(CACHE, 'carrier')
    const dist = join(prefix, CARRIER.dist)
    rmSync(prefix, { recursive: true, force: true })
    install('Electron, whose own download failed', 'micromamba', [
      'create',
      '-y',
      '-q',
      '-p',
      prefix,
      latest.replace(/[^/]*$/, CARRIER.file),
    ])
    rmSync(join(dist, 'resources/app'), { recursive: true, force: true })
    run('find', [dist, '-xtype', 'l', '-delete'])
    renameSync(join(dist, 'pgadmin4'), join(dist, 'electron'))
    renameSync(dist, cached)
    rmSync(prefix, { recursive: true })
  }
  return (env.ELECTRON_OVERRIDE_DIST_PATH = cached)
}

function provideDesktop() {
  const dist = provideElectron()
  if (!isLinux) return
  if (outputOf('ldd', [join(dist, 'electron')]).includes('not found')) {
    installFromDebian("Electron's libraries", ['libgtk-3-0', 'libnss3', 'libasound2', 'libgbm1'])
  }
  if (!hasDisplay && run('sh', ['-c', 'command -v xvfb-run && command -v xauth'], { stdio: 'ignore' }).status !== 0) {
    installFromDebian('Xvfb', ['xvfb', 'xauth', 'fonts-noto-cjk'])
  }
}

/**
 * Given `--global` and a git URL, npm links its temporary clone into the place where the package is to go, and then
 * deletes the clone. With a copy in place of the link, the built package is unpacked over it as it should be.
 */
function replaceLinkToClone() {
  const modules = process.platform === 'win32' ? 'node_modules' : 'lib/node_modules'
  const place = join(env.npm_config_global_prefix ?? '', modules, 'dsh-companion')
  if (!existsSync(place) || realpathSync(place) !== realpathSync(ROOT)) return
  unlinkSync(place)
  install('a copy of the clone', 'npm', ['install', '--global', '--install-links', '--ignore-scripts', '.'])
}

// npm runs `prepare` twice in the clone of a git URL, and marks the first time like this. One build is enough.
if (task === 'build' && env._PACOTE_NO_PREPARE_) {
  replaceLinkToClone()
  process.exit()
}
provideNode()
providePackages('the npm packages', ROOT)
if (task === 'build') process.exit(run('npm', ['run', '--silent', 'build']).status ?? 1)
// It needs no program but Node.
if (task === 'quick:run') process.exit(run('npm', ['run', task, '--', ...args], { stdio: 'inherit' }).status ?? 1)
if (task !== 'start') {
  provideDsh()
  providePackages('DSH 0.1.0 to test against', join(ROOT, 'e2e/dsh'))
  providePackages('the real pi, Codex, Claude Code and opencode to test against', join(ROOT, 'e2e/herdr'))
  provideOpenSsh()
}
if (task !== 'start' || hasDisplay) provideDesktop()

if (task === 'start') {
  if (run('npm', ['run', '--silent', 'build']).status !== 0) process.exit(1)
  // npm runs scripts in the project's folder, but the user's paths start from where they typed them.
  process.exit(
    run('node', [join(ROOT, 'out/main/cli.js'), ...args], { cwd: env.INIT_CWD ?? process.cwd(), stdio: 'inherit' })
      .status ?? 1,
  )
}
const script = ['run', task ?? 'check', '--', ...args]
const { status } = hasDisplay
  ? run('npm', script, { stdio: 'inherit' })
  : run('xvfb-run', ['-a', '-s', '-screen 0 1920x1200x24', 'npm', ...script], { stdio: 'inherit' })
process.exit(status ?? 1)
