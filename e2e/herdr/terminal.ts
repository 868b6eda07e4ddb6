import { spawnSync } from 'node:child_process'
import { basename } from 'node:path'
import pty from '@lydell/node-pty'
import headless from '@xterm/headless'

const KEYS = {
  enter: '\r',
  esc: '\x1b',
  tab: '\t',
  backspace: '\x7f',
  up: '\x1b[A',
  down: '\x1b[B',
  right: '\x1b[C',
  left: '\x1b[D',
}

/** Undefined for a key that herdr does not know. */
export function bytesOfKey(key) {
  if (/^ctrl\+[a-z]$/.test(key)) return String.fromCharCode(key.charCodeAt(5) - 96)
  return KEYS[key] ?? (key.length === 1 ? key : undefined)
}

function colour(base, isDefault, isRgb, value) {
  if (isDefault) return ''
  return isRgb ? `;${base};2;${value >> 16};${(value >> 8) & 255};${value & 255}` : `;${base};5;${value}`
}

function styleOf(cell) {
  const foreground = colour(38, cell.isFgDefault(), cell.isFgRGB(), cell.getFgColor())
  const background = colour(48, cell.isBgDefault(), cell.isBgRGB(), cell.getBgColor())
  return `\x1b[0${cell.isBold() ? ';1' : ''}${cell.isDim() ? ';2' : ''}${cell.isInverse() ? ';7' : ''}${foreground}${background}m`
}

/** A real program on a real PTY, behind a terminal emulator. */
export class Terminal {
  revision = 0
  titleChanges = 0

  constructor(program, [cols, rows], { cwd, env, onExit = () => {} }) {
    this.screen = new headless.Terminal({ cols, rows, scrollback: 0, allowProposedApi: true })
    this.pty = pty.spawn(program, [], { name: 'xterm-256color', cols, rows, cwd, env })
    this.screen.onTitleChange((title) => {
      if (title !== this.title) this.titleChanges++
      this.title = title
    })
    this.pty.onData((data) => {
      this.pty.pause()
      this.screen.write(data, () => {
        this.revision++
        this.pty.resume()
      })
    })
    this.screen.onData((reply) => this.pty.write(reply))
    this.pty.onExit(onExit)
  }

  get foreground() {
    return basename(this.pty.process.trim())
  }

  /** What a start-up file runs is in the shell's own process group. A builtin, such as `read`, does not show at all. */
  get isShellAlone() {
    const group = spawnSync('pgrep', ['-g', String(this.pty.pid)], { encoding: 'utf8' }).stdout
    return this.foreground === 'bash' && group.trim() === String(this.pty.pid)
  }

  get text() {
    const { rows, buffer } = this.screen
    return Array.from({ length: rows }, (_, row) => buffer.active.getLine(row).translateToString(true)).join('\n')
  }

  get styled() {
    const rows = this.paint(this.screen.cols, this.screen.rows)
    return rows.map((row) => row.slice(row.indexOf('H') + 1)).join('\r\n')
  }

  /** Hangs up on the program in front, which keeps its terminal while it ends. */
  hangUp() {
    const group = spawnSync('ps', ['-o', 'tpgid=', '-p', String(this.pty.pid)], { encoding: 'utf8' }).stdout
    if (Number(group) > 1) spawnSync('pkill', ['-HUP', '-g', group.trim()])
  }

  paste(text) {
    this.pty.write(this.screen.modes.bracketedPasteMode ? `\x1b[200~${text}\x1b[201~` : text)
  }

  resize(cols, rows) {
    this.screen.resize(cols, rows)
    this.pty.resize(cols, rows)
  }

  /** Each row of the top-left part, as a repaint that places itself. */
  paint(cols, rows) {
    return Array.from({ length: Math.min(rows, this.screen.rows) }, (_, row) => {
      const line = this.screen.buffer.active.getLine(row)
      let [painted, style] = [`\x1b[${row + 1};1H`, '']
      for (let column = 0; column < Math.min(cols, this.screen.cols); column++) {
        const cell = line.getCell(column)
        if (cell.getWidth() === 0) continue
        const next = styleOf(cell)
        painted += (next === style ? '' : (style = next)) + (cell.getChars() || ' ')
      }
      return painted
    })
  }
}
