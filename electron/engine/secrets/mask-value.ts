import { MASK } from '#shared/share.ts'
import { maskSecrets, RULES, withoutCutWord } from './mask.ts'
import { isSecretName } from './names.ts'

/** Ids, names and paths are there to be used again, and may look random. */
const HANDLE = /(?:Id|[pP]ath|^id|^cwd|^name|^target|^branch|^repo|^files|^untracked|^dirtyAtStart)$/
const HANDLE_RULES = Object.values(RULES).filter((rule) => rule !== RULES['random string'])

/** Whether a member's key, the name beside it or the flag before it says that it is a secret. */
export function isSecretMember(parent: object, key: string): boolean {
  const { name, key: otherName } = parent as Record<string, unknown>
  const label: unknown = Array.isArray(parent)
    ? parent[Number(key) - 1]
    : /^value$/i.test(key)
      ? (name ?? otherName)
      : key
  return typeof label === 'string' && isSecretName(label) && (!Array.isArray(parent) || /^-[\w-]+$/.test(label))
}

/** Plain data, with the likely secrets in all its texts masked. */
export function maskValue(value: unknown, key = ''): unknown {
  if (typeof value === 'string') return withoutCutWord(maskSecrets(value, HANDLE.test(key) ? HANDLE_RULES : undefined))
  if (typeof value !== 'object' || value === null) return value
  const members = Object.entries(value).map(([name, member]): [string, unknown] => [
    name,
    typeof member === 'string' && isSecretMember(value, name)
      ? MASK
      : maskValue(member, Array.isArray(value) ? key : name),
  ])
  return Array.isArray(value) ? members.map(([, member]) => member) : Object.fromEntries(members)
}
