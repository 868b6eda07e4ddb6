import { extname } from 'node:path'
import { fields, integer, items, string, type Json } from '../../../json.ts'
import type { Action, Asked, Edit, Result } from '../../events/event.ts'
import { describer, todosOf } from '../arguments.ts'
import type { Tools } from '../format.ts'

/** Jobs and subagents are both tasks to Claude Code. A subagent's session is named as its file is. */
export function workIdOf(taskId: string | undefined): string | undefined {
  return taskId !== undefined && /^a(?:[\w-]{1,80}-)?[0-9a-f]{6,}$/.test(taskId) ? `agent-${taskId}` : taskId
}

function actionOf(tool: string, args: Json): Action {
  const target = (): string | undefined => workIdOf(string(args.task_id ?? args.bash_id ?? args.shell_id ?? args.to))
  switch (tool) {
    case 'Bash':
    case 'PowerShell':
      return { kind: 'shell', command: string(args.command), language: tool === 'Bash' ? 'shellscript' : 'powershell' }
    case 'Read':
      return { kind: 'read' }
    case 'Grep':
    case 'Glob':
    case 'LS':
      return { kind: 'search' }
    case 'Edit':
    case 'MultiEdit':
    case 'NotebookEdit':
    case 'Write':
      return { kind: 'edit' }
    case 'Agent':
    case 'Task':
      return { kind: 'delegate', task: string(args.prompt) }
    case 'Workflow':
      return { kind: 'workflow', code: string(args.script) }
    case 'SendMessage':
      return { kind: 'message', target: target() }
    case 'TaskOutput':
    case 'BashOutput':
      return { kind: 'read-job', target: target() }
    case 'TaskStop':
    case 'KillShell':
    case 'KillBash':
      return { kind: 'stop-job', target: target() }
    case 'AskUserQuestion':
    case 'ExitPlanMode':
      return { kind: 'ask' }
    case 'TodoWrite':
      return todosOf(args.todos, 'content')
    default:
      return { kind: 'other' }
  }
}

export const describe = describer(actionOf)

function editsOf({ tool, args = {} }: Asked, result: Result | undefined): Edit[] {
  const path = string(args.file_path ?? args.notebook_path) ?? ''
  const hunks = items(result?.meta.structuredPatch).map((hunk) => items(fields(hunk).lines).map(string).join('\n'))
  if (hunks.length > 0) return [{ path, kind: 'edited', patch: hunks.map((hunk) => `\n@@\n${hunk}`).join('') }]
  if (tool === 'Write') {
    return [{ path, kind: result?.meta.type === 'create' ? 'created' : 'written', after: string(args.content) }]
  }
  return [...items(args.edits).map(fields), args]
    .map((edit): Edit => {
      return {
        path,
        kind: 'edited',
        before: string(edit.old_string),
        after: string(edit.new_string ?? edit.new_source),
      }
    })
    .filter(({ before, after }) => before !== undefined || after !== undefined)
}

export const TOOLS: Tools = {
  describe,
  editsOf,
  fileIn({ meta }) {
    const { content, filePath, startLine } = fields(meta.file)
    if (typeof content !== 'string') return undefined
    return { text: content, language: extname(string(filePath) ?? '').slice(1), firstLine: integer(startLine) ?? 1 }
  },
  // A job may be a subagent.
  relaysConversation: ({ action }) => ['delegate', 'workflow', 'message', 'read-job', 'ask'].includes(action.kind),
  isMarker: (line) =>
    /^(?:Exit code -?\d+$|Command running in background with ID|Command .{0,80}to the background)/.test(line),
}
