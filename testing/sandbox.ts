import { execFile, spawnSync } from 'node:child_process'
import {
  cpSync,
  existsSync,
  globSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'

export const ROOT = join(import.meta.dirname, '..')
export const CLI = join(ROOT, 'out/main/cli.js')

/** Real logs, kept beside the checkout. Tests that need them are skipped where they are absent. */
export const DATA = join(ROOT, '../shared/data')
export const HAS_DATA = existsSync(DATA)

export function recordedCases(set = 'recorded') {
  const [head, ...rows] = readFileSync(join(DATA, set, 'CASES.tsv'), 'utf8')
    .split('\n')
    .filter((line) => line !== '' && !line.startsWith('#'))
    .map((line) => line.split('\t'))
  return rows
    .map((row) => Object.fromEntries(head.map((name, index) => [name, row[index]])))
    .map((row) => ({ ...row, path: globSync(join(DATA, set, 'home/sessions/*', row.session_id, '*.zstd'))[0] }))
}

/** Makes a file look as if nobody has written it for a while. */
export function age(path, minutes = 10) {
  const then = new Date(Date.now() - minutes * 60_000)
  utimesSync(path, then, then)
  return path
}

const USERS_OWN = /^(XDG_\w+_HOME|APPDATA|DSH_|DEEPSEEK_|HERDR_|PI_CODING_|CODEX_|CLAUDE_|OPENCODE_|FORCE_COLOR)/

/** A throwaway user: a home folder, a DSH home and a data folder. */
export class Sandbox {
  root = realpathSync(mkdtempSync(join(tmpdir(), 'dsh-companion-test-')))
  places = {
    home: join(this.root, 'dsh'),
    data: join(this.root, 'data'),
    get homes() {
      return [this.home]
    },
  }

  /** Set, so that no test ever tries DSH's default port. `fetch` refuses port 9 without connecting. */
  webUrl = 'http://127.0.0.1:9'

  /** Set, so that no test ever finds the user's own herdr. */
  herdr = { HERDR_BIN: join(this.root, 'no-herdr'), HERDR_SOCKET_PATH: join(this.root, 'herdr.sock') }

  get env() {
    const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !USERS_OWN.test(name)))
    const { home, data } = this.places
    return {
      ...inherited,
      HOME: this.root,
      USERPROFILE: this.root,
      DSH_HOME: home,
      DSH_COMPANION_HOME: data,
      DSH_WEB_URL: this.webUrl,
      LANGUAGE: 'en',
      ...this.herdr,
    }
  }

  file(name, content) {
    const path = join(this.root, name)
    mkdirSync(dirname(path), { recursive: true })
    writeFileSync(path, content)
    return age(path)
  }

  /** Puts a log where DSH would. */
  session(log, content = log.zstd()) {
    const project = `--${log.header.cwd.replaceAll('/', '-').slice(1)}--`
    return this.file(join('dsh/sessions', project, log.id, `${log.fileName}.zstd`), content)
  }

  /** Runs the built command, with no display. */
  run(...args) {
    const env = { ...this.env, DISPLAY: '', WAYLAND_DISPLAY: '' }
    return spawnSync(process.execPath, [CLI, ...args], { cwd: this.root, env, encoding: 'utf8' })
  }

  /** The same, for tests whose own servers must go on answering meanwhile. */
  runAsync(...args) {
    return new Promise((resolve) => {
      const child = execFile(
        process.execPath,
        [CLI, ...args],
        { cwd: this.root, env: this.env },
        (_error, stdout, stderr) => resolve({ status: child.exitCode, stdout, stderr }),
      )
    })
  }

  useRecordedHome() {
    cpSync(join(DATA, 'recorded/home'), this.places.home, { recursive: true, preserveTimestamps: true })
  }

  remove() {
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 })
  }
}
