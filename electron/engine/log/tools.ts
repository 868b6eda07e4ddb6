import { isSecretName } from '../secrets/names.ts'
import { fields, isObject, items, parseJson, string, type Json } from '../json.ts'
import { readPatch } from './formats/dsh/patch.ts'

/** What the app knows about DSH's tools. Any other tool gets a generic row and a generic view. */

export function isShell(tool: string): boolean {
  return tool === 'bash' || tool === 'pwsh'
}

export function startsSubagent(tool: string): boolean {
  return tool === 'subagent' || tool === 'subagent_fork'
}

/** Tools that start subagents, one or many. */
export function delegates(tool: string): boolean {
  return startsSubagent(tool) || tool === 'workflow' || tool === 'ralph'
}

/** The job that a call reads or stops, or the agent that it writes to. */
export function targetOf(tool: string, args: Json | undefined): string | undefined {
  if (tool === 'job_output' || tool === 'job_kill') return string(args?.job_id)
  return tool === 'send_message' || tool === 'interrupt_agent'
    ? string(args?.agent ?? args?.agent_id ?? args?.subagent_id)
    : undefined
}

/** Tools whose duration is the user's thinking time. */
export function waitsForUser(tool: string): boolean {
  return tool === 'ask_user_question' || tool === 'exit_plan_mode'
}

export function mayEditFiles(tool: string): boolean {
  return tool === 'edit' || tool === 'write' || tool === 'str_replace_editor' || tool === 'apply_patch'
}

/** A call's arguments, or undefined if they are not a JSON object. */
export function parseArguments(raw: unknown): Json | undefined {
  const value = typeof raw === 'string' ? parseJson(raw) : raw
  return isObject(value) ? value : undefined
}

const SUBJECT_KEYS = [
  'file_path',
  'pattern',
  'path',
  'url',
  'query',
  'command',
  'description',
  'name',
  'objective',
  'message',
  'prompt',
]

const LISTED = 8

/** The one argument that tells a reader what a call was about. */
export function subjectOf(tool: string, args: Json): string {
  if (isShell(tool)) return string(args.command) ?? ''
  if (tool === 'apply_patch')
    return readPatch(string(args.input) ?? '')
      .take(LISTED)
      .map(({ path }) => path)
      .toArray()
      .join(' · ')
  for (const key of SUBJECT_KEYS) {
    const value = string(args[key] ?? (tool === 'workflow' ? fields(args.meta)[key] : undefined))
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

/** Tools whose arguments and results are what an agent, a subagent or the user says. A job may be a subagent. */
const SPEAKING_TOOLS =
  /\b(?:subagent\w*|ask_user_question|exit_plan_mode|send_message|job_output|workflow|ralph|sessions_(?:read|send)|herdr_\w+)\b/

/** Whether a call passes conversation, by itself or through the program that it runs. */
export function relaysConversation(tool: string, args: Json | undefined): boolean {
  return tool === 'report' || SPEAKING_TOOLS.test(tool === 'run_code' ? (string(args?.code) ?? '') : tool)
}
