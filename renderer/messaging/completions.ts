import type { Command } from '#shared/composing.ts'

export interface Completion {
  /** The text that it stands for. */
  line: string
  /** It goes on with words of the user's. */
  hint?: string
  description?: string
}

/** Whether a text is so far only the start of a command, or of the one whose argument DSH can list. */
export function isCompletable(text: string): boolean {
  return /^\/(?:[\w-]*|permission [\w-]*)$/.test(text)
}

/** What was typed in full comes first, so that Enter runs it and not a longer one. */
export function completionsOf(text: string, commands: Command[], permissions: string[]): Completion[] {
  if (!isCompletable(text)) return []
  const all: Completion[] = text.includes(' ')
    ? permissions.map((name) => ({ line: `/permission ${name}` }))
    : commands.map(({ name, hint, description }) => ({ line: `/${name}`, hint, description }))
  const typed = text.toLowerCase()
  return all
    .filter(({ line }) => line.startsWith(typed))
    .toSorted((a, b) => Number(b.line === typed) - Number(a.line === typed))
}
