import { OPENCODE as FORMAT } from '../../log/formats/opencode/opencode.ts'
import { GUARDED_KIND, option, programChecks, type AgentKind, type Screen } from './kind.ts'
import { linesOf } from './ruled-screen.ts'
import { inDatabase } from './session-database.ts'

/** An approval or a question takes the editor's place. */
const DIALOG = /△ Permission required|\besc dismiss|\benter confirm/
/** A picker floats over the conversation, and takes the keys while the editor still shows. Its title ends so. */
const PICKER = /\S {3,}esc(?: {2}|$)/m

/** Its editor has a bar at its left and an edge below: a blank line, the text, a blank line, and the agent's name. */
function editorIn(lines: string[], edge: number): Screen['editor'] {
  if (edge < 0) return DIALOG.test(lines.join('\n')) ? 'dialog' : 'unrecognised'
  if (PICKER.test(lines.slice(0, edge).join('\n'))) return 'dialog'
  const [left, right] = [lines[edge]!.indexOf('╹'), lines[edge]!.lastIndexOf('▀')]
  const top = lines.findLastIndex((line, index) => index < edge && line[left] !== '┃')
  const inside = lines.slice(top + 1, edge).map((line) => line.slice(left + 1, right).trim())
  const text = inside.slice(0, inside.lastIndexOf('')).join(' ').trim()
  return (text === '' || /^Ask anything(?:…|\.{3}) "[^"]*"$/.test(text)) && inside.at(-1) !== 'Shell'
    ? 'empty'
    : 'draft'
}

const BUTTON = /^(?:Allow once|Allow always|Reject|Confirm|Cancel)$/

/** In an approval's row of buttons, the marked one has a background that the gaps between them have not. */
function markedIn(styledRow: string): string | undefined {
  let background = ''
  const runs = styledRow.split('\x1b[').map((run) => {
    const [, codes = '', text = run] = /^([\d;:]*)m([^]*)/.exec(run) ?? []
    background = /\b48;(?:5;\d+|2;\d+;\d+;\d+)/.exec(codes)?.[0] ?? (/^(?:0|49)\b/.test(codes) ? '' : background)
    return { background, text }
  })
  const width = (own: string): number =>
    runs.reduce((sum, run) => sum + (run.background === own ? run.text.length : 0), 0)
  const buttons = runs.filter(({ text }) => BUTTON.test(text.trim()))
  return buttons.toSorted((a, b) => width(a.background) - width(b.background))[0]?.text.trim()
}

function readScreen(screen: string): Screen {
  const lines = linesOf(screen)
  const edge = lines.findLastIndex((line) => /^ *╹▀+/.test(line))
  // A message that it queues is in its transcript at once.
  return {
    editor: editorIn(lines, edge),
    isWorking: edge >= 0 && /^ *[■⬝]/.test(lines[edge + 1] ?? ''),
    queued: [],
    marked:
      edge < 0
        ? markedIn(screen.split('\n')[lines.findLastIndex((line) => /Allow once|Confirm +Cancel/.test(line))] ?? '')
        : undefined,
  }
}

export const OPENCODE: AgentKind = {
  ...GUARDED_KIND,
  name: 'opencode',
  models: { levels: [], needsProvider: true, arguments: ({ model }) => option('--model', model) },
  resumeArguments: ({ value }) => ['--session', value],
  readScreen,
  interruptKeys: ['esc', 'esc'],
  ...inDatabase(FORMAT, {
    list: ['opencode', 'session', 'list', '--format', 'json', '--max-count', '32'],
    export: (id) => ['opencode', 'export', id],
  }),
  checks: programChecks('opencode'),
}
