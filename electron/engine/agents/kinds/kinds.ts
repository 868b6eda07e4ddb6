import { DEFAULT_KIND, type AgentKind } from './kind.ts'
import { PI } from './pi.ts'

const RECORDS = [PI]

const KNOWN_TO_HERDR =
  'pi claude codex gemini cursor devin agy cline omp mastracode opencode copilot kimi kiro droid amp grok hermes kilo ' +
  'qodercli qwen letta maki muse'

/** herdr accepts these, and then reports the plain name. */
const ALIASES: Record<string, string[]> = {
  agy: ['antigravity', 'antigravity-cli'],
  amp: ['amp-local'],
  claude: ['claude-code'],
  copilot: ['github-copilot', 'ghcs'],
  cursor: ['cursor-agent'],
  devin: ['devin-cli'],
  grok: ['grok-build'],
  hermes: ['hermes-agent'],
  kilo: ['kilo-code'],
  kimi: ['kimi-code'],
  kiro: ['kiro-cli'],
  letta: ['letta-code'],
  mastracode: ['mastra-code'],
  muse: ['muse-code', 'muse-cli'],
  opencode: ['open-code', 'opencode2'],
  qodercli: ['qoder', 'qodercn', 'qoderclicn'],
  qwen: ['qwen-code'],
}

/** Any name has a record, since a newer herdr knows more kinds. */
export function kindOf(given: string): AgentKind {
  const name = Object.keys(ALIASES).find((plain) => ALIASES[plain]!.includes(given)) ?? given
  return RECORDS.find((kind) => kind.name === name) ?? { ...DEFAULT_KIND, name }
}

/** The kinds that are offered, the commonest first. */
export const KINDS = KNOWN_TO_HERDR.split(' ').map(kindOf)

function named(kinds: AgentKind[]): string {
  return kinds.map(({ name }) => name).join(', ')
}

/** For the help of commands and tools. */
export const KIND_NAMES = {
  common: named(KINDS.slice(0, 3)),
  withModel: named(KINDS.filter((kind) => kind.modelArguments)),
  resumable: named(KINDS.filter((kind) => kind.resumeArguments)),
}
