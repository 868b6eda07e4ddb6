import { fields, items, string, type Json } from '../../../json.ts'
import type { Action, Asked, Edit, ShellEnd } from '../../events/event.ts'
import { describer } from '../arguments.ts'
import type { Tools } from '../format.ts'

function actionOf(tool: string, args: Json): Action {
  switch (tool) {
    case 'bash':
    case 'powershell':
      return { kind: 'shell', command: string(args.command), language: tool === 'bash' ? 'shellscript' : tool }
    case 'read':
      return { kind: 'read' }
    case 'grep':
    case 'find':
    case 'ls':
      return { kind: 'search' }
    case 'edit':
    case 'write':
      return { kind: 'edit' }
    default:
      return { kind: 'other' }
  }
}

export const describe = describer(actionOf)

function editsOf({ tool, args = {} }: Asked): Edit[] {
  const path = string(args.path) ?? ''
  if (tool === 'write') return [{ path, kind: 'written', after: string(args.content) }]
  // Before it took a list, the edit tool took one pair.
  return [...items(args.edits).map(fields), args]
    .map(({ oldText, newText }): Edit => ({ path, kind: 'edited', before: string(oldText), after: string(newText) }))
    .filter(({ before, after }) => before !== undefined || after !== undefined)
}

const STATUS =
  /^Command (?:exited with code (-?\d+)|timed out after (\d+(?:\.\d+)?) seconds.*|(aborted)|terminated without an exit code)$/

/** pi calls a failed command an error of its tool. Only the output's last line tells the two apart. */
export function statusOf(tool: string, output: string): ShellEnd | 'aborted' | undefined {
  if (actionOf(tool, {}).kind !== 'shell') return undefined
  const text = output.trimEnd()
  const [, code, seconds, aborted] = STATUS.exec(text.slice(text.lastIndexOf('\n') + 1)) ?? []
  if (code !== undefined) return { kind: 'nonzero-exit', exitCode: Number(code) }
  if (seconds !== undefined) return { kind: 'timeout', timeoutMs: Number(seconds) * 1000 }
  return aborted === undefined ? undefined : 'aborted'
}

export const TOOLS: Tools = {
  describe,
  editsOf,
  // pi has no such tool of its own. These are what its extensions call theirs.
  relaysConversation: ({ tool }) => /subagent|question|message|workflow|^herdr_/.test(tool),
  isMarker: (line) => line === '(no output)' || STATUS.test(line),
}
