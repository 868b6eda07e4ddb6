import type { Cause } from '#shared/library.ts'
import type { AttemptRow } from '#shared/rows.ts'

const PATH = /[/\\]|^[\p{L}\p{N}_#-]+\.[a-z]{1,5}$/iu
const INTERPRETER = /^(?:bash|sh|zsh|node|deno|bun|tsx|python[#.]*|ruby|perl|php|pwsh|source|\.)$/
const SEPARATOR = /^(?:&&|\|\|?|;)$/

function withoutNumbers(text: string): string {
  return text
    .replace(/\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b(?=[a-f]*\d)[0-9a-f]{7,64}\b/gi, '#')
    .replace(/\d+(?:\.\d+)*/g, '#')
}

/** A program or a script is what a command *is*, so it keeps its name. Other paths are operands, which vary. */
export function commandCause(command: string): string {
  const words = withoutNumbers(command.replace(/^cd (?:"[^"]*"|'[^']*'|\S+) ?(?:&&|;) ?/, '')).split(' ')
  return words
    .map((word, index) => {
      const previous = words[index - 1]
      const isProgram = previous === undefined || SEPARATOR.test(previous) || INTERPRETER.test(previous)
      if (isProgram) return word.replace(/^(?:[a-z]:)?[/\\].*[/\\]/i, '…/')
      return PATH.test(word.replace(/^["']|["']$/g, '')) && !/[()=]/.test(word) ? '<path>' : word
    })
    .join(' ')
    .replace(/<path>(?: <path>)+/g, '<path>')
}

export function messageCause(message: string): string {
  return withoutNumbers(message.replace(/^Error: /, ''))
    .replace(/"[^"]*"|'[^']*'|[^\s:,;()]+/g, (word) => (PATH.test(word.replace(/^["']|["']$/g, '')) ? '<path>' : word))
    .replace(/\b[A-Z]:<path>/g, '<path>')
}

/** The command or message is taken without the numbers and paths that differ from one occurrence to the next. */
export function causeOf(row: AttemptRow): Cause {
  const kind = row.outcome
  if (row.kind === 'error') {
    return { tool: kind === 'turn-error' ? 'turn' : 'model', kind, cause: messageCause(row.tellingLine ?? '') }
  }
  const byCommand = row.does === 'shell' && kind !== 'tool-error'
  return {
    tool: row.tool,
    kind,
    cause: byCommand ? commandCause(row.subject) : messageCause(row.tellingLine ?? row.subject),
  }
}
