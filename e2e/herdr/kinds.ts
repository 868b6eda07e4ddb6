import { isAtLeast } from './version.ts'

/** Some of herdr's kinds, each with its other names. */
const ALIASES = {
  pi: [],
  claude: ['claude-code'],
  codex: [],
  cursor: ['cursor-agent'],
  opencode: ['open-code'],
  copilot: ['github-copilot'],
  kimi: ['kimi-code'],
  kiro: ['kiro-cli'],
  ...(isAtLeast('0.9.0') && { muse: ['muse-code'] }),
}
const PROGRAMS = { cursor: 'cursor-agent', kiro: 'kiro-cli' }

export const KINDS = Object.keys(ALIASES)

/** The plain name of a kind or of its program. herdr takes any name, and reports only this one. */
export const kindNamed = (name) => KINDS.find((kind) => [kind, ...ALIASES[kind]].includes(name.toLowerCase()))

/**
 * What herdr makes of a screen and its title where no hook reports. Whatever it does not know is idle: so are pi's and
 * Codex's questions about trusting a folder.
 */
const SIGNS = {
  codex: ({ text, title = '' }) => ({
    blocked: title.includes('Action Required') || /press enter to confirm or esc to cancel\s*$/i.test(text),
    working: /(?:^| )[⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏](?: |$)/.test(title),
  }),
  claude: ({ text, title = '' }) => ({
    blocked: /(?:enter to confirm|tab to amend) · esc to cancel\s*$/i.test(text),
    working: /^[◐-◓] /.test(title) || /^ *[⏸⏵].*esc to interrupt/m.test(text),
  }),
  opencode: ({ text }) => ({ blocked: text.includes('△ Permission required'), working: /[■⬝]{4}/.test(text) }),
}

export function stateShown(kind, terminal) {
  const { blocked, working } = SIGNS[kind]?.(terminal) ?? { working: /── . Working/.test(terminal.text) }
  return blocked ? 'blocked' : working ? 'working' : 'idle'
}

export const programOf = (kind) => PROGRAMS[kind] ?? kind
