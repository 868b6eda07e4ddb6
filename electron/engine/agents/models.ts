import { THINKING_LEVELS, type SpawnRequest } from '#shared/agents.ts'
import { fail } from '#shared/errors.ts'
import type { Settings } from '#shared/settings.ts'
import { expandTilde } from '../places.ts'
import type { AgentKind, ModelChoice } from './kinds/kind.ts'
import { HERE, readText } from './machine.ts'

const ALIAS_ROW = /^\s*\|[^|`]*`([a-z0-9][a-z0-9._-]*)`[^|]*\|[^|`]*`([^`\s]*\/[^`\s]*)`/gim
const WITH_LEVEL = new RegExp(`^(.*)\\[(${THINKING_LEVELS.join('|')})\\]$`)

export async function readAliases({ aliasesFile }: Settings): Promise<Map<string, string>> {
  const text = (await readText(HERE, expandTilde(aliasesFile)))?.text ?? ''
  return new Map(text.matchAll(ALIAS_ROW).map(([, alias, id]) => [alias!, id!]))
}

export interface ChosenModel extends ModelChoice {
  alias?: string
}

/** An alias must match exactly, because the table decides who sends the bill. With no model, the agent uses its own. */
export function chooseModel(
  { name: kind, models }: AgentKind,
  request: Pick<SpawnRequest, 'model' | 'thinking'>,
  settings: Settings,
  aliases: Map<string, string>,
): ChosenModel {
  if (!models) return request.model || request.thinking ? fail('takes-no-model', { name: kind }) : {}
  const { levels, needsProvider, hasAliases } = models
  const written = request.model?.trim() || (hasAliases ? settings.defaultModel : '')
  const [, name = written, level] = WITH_LEVEL.exec(written) ?? []
  const thinking = request.thinking ?? level
  if (thinking && levels.length === 0) fail('takes-no-effort', { name: kind })
  if (thinking && !levels.some((one) => one === thinking))
    fail('no-such-effort', { name: kind, detail: levels.join(', ') })
  if (name === '') return { thinking }
  if (hasAliases && aliases.has(name)) return { alias: name, model: aliases.get(name), thinking }
  if ((needsProvider ? /^\w[^\s[\]]*\/[^\s[\]]+$/ : /^\w\S*$/).test(name)) return { model: name, thinking }
  if (hasAliases) fail('no-such-model', { name, detail: settings.aliasesFile })
  return fail(needsProvider ? 'model-needs-provider' : 'bad-spawn', { name: needsProvider ? kind : 'model' })
}
