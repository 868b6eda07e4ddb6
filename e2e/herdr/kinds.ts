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

export const programOf = (kind) => PROGRAMS[kind] ?? kind
