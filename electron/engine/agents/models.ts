import { THINKING_LEVELS, type SpawnRequest } from '#shared/agents.ts'
import { fail } from '#shared/errors.ts'
import type { Settings } from '#shared/settings.ts'
import { expandTilde } from '../places.ts'
import type { ModelChoice } from './kinds/kind.ts'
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
  request: Pick<SpawnRequest, 'model' | 'thinking'>,
  settings: Settings,
  aliases: Map<string, string>,
): ChosenModel {
  const written = request.model?.trim() || settings.defaultModel
  const [, name = written, level] = WITH_LEVEL.exec(written) ?? []
  const thinking = request.thinking ?? level
  if (name === '') return { thinking }
  if (aliases.has(name)) return { alias: name, model: aliases.get(name), thinking }
  return /^\w[^\s[\]]*\/[^\s[\]]+$/.test(name)
    ? { model: name, thinking }
    : fail('no-such-model', { name, detail: settings.aliasesFile })
}
