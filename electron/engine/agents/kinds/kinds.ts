import { CLAUDE } from './claude.ts'
import { CODEX } from './codex.ts'
import { DEFAULT_KIND, type AgentKind, type Models } from './kind.ts'
import { OPENCODE } from './opencode.ts'
import { PI } from './pi.ts'

const RECORDS = [PI, CLAUDE, CODEX, OPENCODE]

const OTHERS_KNOWN_TO_HERDR =
  'gemini cursor devin agy cline omp mastracode copilot kimi kiro droid amp grok hermes kilo ' +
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

/** The kinds that are offered, those with a record first. */
export const KINDS = [...RECORDS, ...OTHERS_KNOWN_TO_HERDR.split(' ').map(kindOf)]

function named(kinds: AgentKind[]): string {
  return kinds.map(({ name }) => name).join(', ')
}

function eachWithModels(describe: (models: Models) => string): string {
  const byWords = Map.groupBy(RECORDS, ({ models }) => (models ? describe(models) : ''))
  return [...byWords].flatMap(([words, kinds]) => (words ? `for ${named(kinds)}: ${words}` : [])).join('; ')
}

/** For the help of commands and tools. */
export const KIND_NAMES = {
  common: named(RECORDS),
  models: eachWithModels(
    ({ hasAliases, needsProvider }) =>
      (hasAliases ? 'an exact alias, or ' : '') + (needsProvider ? 'provider/model' : "the agent's own name for it"),
  ),
  levels: eachWithModels(({ levels }) => levels.join(', ')),
  resumable: named(KINDS.filter((kind) => kind.resumeArguments)),
}
