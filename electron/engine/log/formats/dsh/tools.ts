import { extname } from 'node:path'
import { fields, integer, items, string, type Json } from '../../../json.ts'
import type { Action } from '../../events/event.ts'
import { describer, likelySubject, todosOf } from '../arguments.ts'
import type { Tools } from '../format.ts'
import { pathsInPatch } from '../patch.ts'
import { editsOf } from './edits.ts'
import { isMarker } from './shell.ts'

function actionOf(tool: string, args: Json): Action {
  switch (tool) {
    case 'bash':
    case 'pwsh': {
      const language = tool === 'pwsh' ? 'powershell' : 'shellscript'
      return { kind: 'shell', command: string(args.command), language, directory: string(args.workdir) }
    }
    case 'read':
      return { kind: 'read' }
    case 'grep':
    case 'glob':
      return { kind: 'search' }
    case 'edit':
    case 'write':
    case 'apply_patch':
      return { kind: 'edit' }
    case 'str_replace_editor':
      return { kind: args.command === 'view' ? 'read' : 'edit' }
    case 'run_code':
      return { kind: 'program', code: string(args.code) ?? '' }
    case 'workflow':
      return { kind: 'workflow', code: string(args.script) }
    case 'subagent':
    case 'subagent_fork':
      return { kind: 'delegate', task: string(args.prompt) ?? '' }
    case 'ralph':
      return { kind: 'delegate', task: undefined }
    case 'send_message':
    case 'interrupt_agent':
      return {
        kind: tool === 'send_message' ? 'message' : 'interrupt',
        target: string(args.agent ?? args.agent_id ?? args.subagent_id),
      }
    case 'wait_agent':
      return { kind: 'wait' }
    case 'job_output':
      return { kind: 'read-job', target: string(args.job_id) }
    case 'job_kill':
      return { kind: 'stop-job', target: string(args.job_id) }
    case 'ask_user_question':
    case 'exit_plan_mode':
      return { kind: 'ask', plan: string(args.plan) }
    case 'todo_write':
      return todosOf(args.todos, 'content')
    case 'present': {
      const files = items(args.files).map(fields)
      return {
        kind: 'present',
        files: files.map((file) => ({ path: string(file.path) ?? '', description: string(file.description) ?? '' })),
      }
    }
    default:
      return { kind: 'other' }
  }
}

export const describe = describer(actionOf, (args, action, tool) => {
  if (action.kind === 'workflow') return likelySubject({ ...fields(args.meta), ...args })
  return tool === 'apply_patch' ? pathsInPatch(string(args.input) ?? '') : undefined
})

/** A job may be a subagent. */
const SPEAKING_TOOLS =
  /\b(?:subagent\w*|ask_user_question|exit_plan_mode|send_message|job_output|workflow|ralph|sessions_(?:read|send)|herdr_\w+)\b/

export const TOOLS: Tools = {
  describe,
  editsOf,
  isMarker,
  fileIn({ meta }) {
    const lines = items(meta.lines).map(fields)
    if (lines.length === 0) return undefined
    return {
      text: lines.map((line) => string(line.text) ?? '').join('\n'),
      language: string(meta.lang) ?? extname(string(meta.path) ?? '').slice(1),
      firstLine: integer(lines[0]!.number) ?? 1,
    }
  },
  relaysConversation: ({ tool, action }) =>
    tool === 'report' || SPEAKING_TOOLS.test(action.kind === 'program' ? (action.code ?? '') : tool),
}
