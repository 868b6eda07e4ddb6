import { fields, integer, items, parseJson, string, type Json } from '../../../json.ts'
import type { Action, Asked, Edit, Result } from '../../events/event.ts'
import { describer, LISTED, todosOf } from '../arguments.ts'
import type { Tools } from '../format.ts'
import { editsInPatch, pathsInPatch, withoutFileNames } from '../patch.ts'

/** A command can be a list of words, which mostly gives a script to a shell. */
function shellOf({ cmd, command = cmd, workdir }: Json): Action {
  const words = items(command).map((word) => string(word) ?? '')
  const isScript = words.length > 2 && /^(?:-l?c|-Command|\/c)$/i.test(words.at(-2)!)
  const language = /pwsh|powershell/i.test(words[0] ?? '') ? 'powershell' : 'shellscript'
  const text = string(command) ?? (isScript ? words.at(-1) : words.join(' '))
  return { kind: 'shell', command: text, language, directory: string(workdir) }
}

const PROGRAM_CHARS = 4096
/** Codex's approval shows the command, and not the program around it. */
const ONE_COMMAND =
  /^(?:\/\/.*\n)*\s*text\(await tools\.exec_command\(\{\s*"?cmd"?\s*:\s*("(?:\\.|[^"\\])*")(?:\s*,\s*"?(?!cmd)\w+"?\s*:\s*(?:\w+|"(?:\\.|[^"\\])*"))*\s*\}\)\);?\s*$/

function onlyCommandOf(code: string): string | undefined {
  return code.length > PROGRAM_CHARS ? undefined : string(parseJson(ONE_COMMAND.exec(code)?.[1] ?? ''))
}

function actionOf(tool: string, args: Json): Action {
  switch (tool) {
    case 'exec':
    case 'js_repl':
      return { kind: 'program', code: string(args.input), command: onlyCommandOf(string(args.input) ?? '') }
    case 'exec_command':
    case 'shell':
    case 'shell_command':
    case 'local_shell':
    case 'container.exec':
      return shellOf(args)
    case 'write_stdin':
      return { kind: 'read-job', target: integer(args.session_id)?.toString() }
    case 'wait':
      // Before programs could be waited for, this was the name of `wait_agent`.
      return typeof args.cell_id === 'string' ? { kind: 'read-job', target: `cell ${args.cell_id}` } : { kind: 'wait' }
    case 'apply_patch':
      return { kind: 'edit' }
    case 'view_image':
    case 'read_file':
      return { kind: 'read' }
    case 'grep_files':
    case 'list_dir':
      return { kind: 'search' }
    case 'update_plan':
      return todosOf(args.plan, 'step')
    case 'spawn_agent':
      return { kind: 'delegate', task: string(args.message) }
    case 'send_input':
    case 'followup_task':
      return { kind: 'message', target: string(args.target ?? args.id) }
    case 'close_agent':
    case 'interrupt_agent':
      return { kind: 'interrupt', target: string(args.target ?? args.id) }
    case 'wait_agent':
      return { kind: 'wait' }
    case 'request_user_input':
      return { kind: 'ask' }
    default:
      return { kind: 'other' }
  }
}

const NAMED_IN_PROGRAM = /\bcmd["']?\s*:\s*("(?:\\.|[^"\\])*")|\*\*\* (?:Add|Update|Delete) File: (.+?)(?:\\n|$)/gm

/** Most programs only run a command or apply a patch, which says more than their code. */
function programSubject(code: string): string | undefined {
  const named = code.slice(0, PROGRAM_CHARS).matchAll(NAMED_IN_PROGRAM).take(LISTED)
  return Array.from(named, ([, command, path]) => path ?? string(parseJson(command!)) ?? command).join(' · ') || code
}

export const describe = describer(actionOf, (args, action) => {
  if (action.kind === 'program') return programSubject(action.code ?? '')
  if (action.kind === 'delegate') return string(args.task_name)
  if (action.kind !== 'edit') return 'target' in action ? action.target : undefined
  return pathsInPatch(string(args.input) ?? '') || Object.keys(fields(args.changes)).slice(0, LISTED).join(' · ')
})

function editsOf({ args = {} }: Asked, result: Result | undefined): Edit[] {
  const changes = Object.entries(fields(result?.meta.changes ?? args.changes))
  if (changes.length === 0) return editsInPatch(string(args.input) ?? '')
  return changes.flatMap(([path, change]): Edit[] => {
    const { type, content, unified_diff, move_path } = fields(change)
    if (type === 'add') return [{ path, kind: 'created', after: string(content) }]
    if (type === 'delete') return [{ path, kind: 'deleted', before: string(content) }]
    const edit: Edit = { path: string(move_path) ?? path, kind: 'edited', patch: withoutFileNames(unified_diff) }
    return edit.path === path ? [edit] : [{ path, kind: 'moved' }, edit]
  })
}

const SPEAKING_TOOLS = /\b(?:\w+_agents?|send_input|send_message|followup_task|request_user_input\w*)\b/

export const TOOLS: Tools = {
  describe,
  editsOf,
  relaysConversation: ({ tool, action }) => SPEAKING_TOOLS.test(action.kind === 'program' ? (action.code ?? '') : tool),
  // What Codex puts before a command's output is taken off as it is read.
  isMarker: () => false,
}
