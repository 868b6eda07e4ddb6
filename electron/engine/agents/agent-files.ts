import type { ResultFile, TaskMessage } from '#shared/agents.ts'
import { fields, parseJson, string } from '../json.ts'

/** The files that an agent writes, as plain data. */

const META_KEYS = new Set(['status', 'summary', 'tests', 'files'])
const INBOX_TYPES = new Set(['BLOCKED', 'REVIEW_REQUEST', 'COMPLETE', 'NOTE', 'ACCEPT', 'REJECT'])

/** Its header looks like YAML and is not: each line is a key, and the rest of the line. */
export function parseResult(text: string): ResultFile {
  const [whole = '', header = ''] = /^---[ \t]*\r?\n(.*?)^---[ \t]*$/ms.exec(text.startsWith('---') ? text : '') ?? []
  const pairs = header
    .matchAll(/^(\w+)[ \t]*:(.*)$/gm)
    .map(([, key, value]) => [key!.toLowerCase(), value!.trim().replace(/^(["'])(.*)\1$/, '$2')] as const)
  const meta: ResultFile['meta'] = Object.fromEntries(pairs.filter(([key]) => META_KEYS.has(key)))
  return { meta: { ...meta, status: meta.status?.toLowerCase() }, body: text.slice(whole.length).trim() }
}

export function parseInbox(text: string, from: TaskMessage['from']): (TaskMessage & { time: number })[] {
  return text.split('\n').flatMap((line) => {
    const { type, text: said, ts } = fields(parseJson(line))
    const named = string(type)?.toUpperCase() ?? ''
    if (!string(said)?.trim()) return []
    return {
      from,
      type: from === 'user' || INBOX_TYPES.has(named) ? named : 'NOTE',
      text: said as string,
      time: Date.parse(string(ts) ?? ''),
    }
  })
}
