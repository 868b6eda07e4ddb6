import { fields, isObject, items, parseJson, string, type Json } from '../../json.ts'
import { isSecretName } from '../../secrets/names.ts'
import type { Action, Asked } from '../events/event.ts'

/** A call's arguments, or undefined if they are not a JSON object. */
export function parseArguments(raw: unknown): Json | undefined {
  const value = typeof raw === 'string' ? parseJson(raw) : raw
  return isObject(value) ? value : undefined
}

const SUBJECT_KEYS = 'file_path pattern path url query command description name objective message prompt'.split(' ')

/** How many items of a list a subject names. */
export const LISTED = 8

/** The argument of any tool that is likeliest to tell a reader what a call was about. */
export function likelySubject(args: Json): string {
  for (const key of SUBJECT_KEYS) {
    const value = string(args[key])
    if (value) return value
  }
  const list = items(args.questions ?? args.queries ?? args.todos ?? args.files).slice(0, LISTED)
  const labels = list.map(
    (item) => string(fields(item).question ?? fields(item).content ?? fields(item).path ?? item) ?? '',
  )
  // Apart from its name, a secret could not be known for one, and a subject is shared and exported.
  const others = Object.entries(args).map(([name, value]) => (isSecretName(name) ? undefined : string(value)))
  return labels.join(' · ') || (others.find(Boolean) ?? '')
}

/** A format's `describe`, from what its tools do and, where the likeliest argument is not it, what a call is about. */
export function describer(
  actionOf: (tool: string, args: Json) => Action,
  subjectOf?: (args: Json, action: Action, tool: string) => string | undefined,
): (tool: string, raw: unknown) => Asked {
  return (tool, raw) => {
    const args = parseArguments(raw)
    const action = actionOf(tool, args ?? {})
    const subject = !args
      ? (string(raw) ?? '')
      : action.kind === 'shell'
        ? (action.command ?? '')
        : subjectOf?.(args, action, tool) || likelySubject(args)
    return { tool, arguments: raw, args, action, subject, inBackground: args?.run_in_background === true }
  }
}

export function todosOf(list: unknown, textField: string): Action {
  const todos = items(list).map(fields)
  return {
    kind: 'todos',
    todos: todos.map((todo) => ({ text: string(todo[textField]) ?? '', status: string(todo.status) ?? '' })),
  }
}
