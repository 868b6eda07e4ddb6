import { extname } from 'node:path'
import { fields, integer, items, string, type Json } from '../../../json.ts'
import type { Action, Asked, Edit, Result, ShellEnd } from '../../events/event.ts'
import { describer, todosOf } from '../arguments.ts'
import type { Tools } from '../format.ts'
import { editsInPatch, pathsInPatch, withoutFileNames } from '../patch.ts'
import { exitOf, resultBody, tagIn, textBlocks } from '../transcript.ts'

function actionOf(tool: string, args: Json): Action {
  switch (tool) {
    case 'bash':
    case 'shell':
      return { kind: 'shell', command: string(args.command), language: 'shellscript', directory: string(args.workdir) }
    case 'read':
      return { kind: 'read' }
    case 'grep':
    case 'glob':
    case 'list':
      return { kind: 'search' }
    case 'edit':
    case 'multiedit':
    case 'write':
    case 'patch':
    case 'apply_patch':
      return { kind: 'edit' }
    case 'task':
      return { kind: 'delegate', task: string(args.prompt) }
    case 'question':
    case 'plan_exit':
      return { kind: 'ask' }
    case 'todowrite':
      return todosOf(args.todos, 'content')
    default:
      return { kind: 'other' }
  }
}

export const describe = describer(
  actionOf,
  ({ filePath, patchText }) => string(filePath) ?? pathsInPatch(string(patchText) ?? ''),
)

/** Whether an error is the user's refusal, after which opencode stops. One that comes with advice lets it go on. */
export function isRefusal(error: string): boolean {
  return /The user (?:rejected permission to use this specific tool call\.|dismissed this question)/.test(error)
}

/** opencode adds its own remarks to the end of a command's output. */
function commandEnd(output: string, exit: unknown): ShellEnd | 'aborted' | undefined {
  if (typeof exit === 'number') return exitOf(exit)
  const remarks = tagIn(output.slice(-1000), 'shell_metadata') ?? tagIn(output.slice(-1000), 'bash_metadata') ?? ''
  const timeoutMs = Number(/exceeding timeout (\d+) ms/.exec(remarks)?.[1])
  if (timeoutMs) return { kind: 'timeout', timeoutMs }
  if (remarks.includes('User aborted')) return 'aborted'
  return exit === null ? { kind: 'signal' } : undefined
}

export function resultOf({ tool: name, callID, state }: Json): Result {
  const tool = string(name)
  const { status, error, output, metadata } = fields(state)
  const text = string(status === 'error' ? error : output) ?? ''
  const meta = fields(metadata)
  const result = (more: Partial<Result>): Result => resultBody(callID, textBlocks(text), { tool, meta, ...more })
  if (status === 'error') {
    if (text.includes('The user rejected permission')) return result({ isError: true, fault: 'declined' })
    const fault = isRefusal(text) ? 'dismissed' : text === 'Tool execution aborted' ? 'aborted' : undefined
    return result({ isError: true, fault })
  }
  if (tool === 'task') {
    const isRunning = /^<task [^>]*state="running"/.test(text)
    const blocks = textBlocks(tagIn(text, 'task_result')?.trim() ?? text)
    return result({ blocks, work: { child: isRunning ? string(meta.sessionId) : undefined } })
  }
  const end = actionOf(tool ?? '', {}).kind === 'shell' ? commandEnd(text, meta.exit) : undefined
  // A call that names no tool, or does not fit one, is handed to the tool `invalid`.
  return result(end === 'aborted' ? { isError: true, fault: end } : { exit: end, isError: tool === 'invalid' })
}

function editsOf({ tool, args = {} }: Asked, result: Result | undefined): Edit[] {
  if (typeof args.patchText === 'string') return editsInPatch(args.patchText)
  const path = string(args.filePath) ?? ''
  const { diff, exists } = result?.meta ?? {}
  if (tool === 'write') return [{ path, kind: exists === false ? 'created' : 'written', after: string(args.content) }]
  if (typeof diff === 'string') return [{ path, kind: 'edited', patch: withoutFileNames(diff) }]
  return [...items(args.edits).map(fields), args]
    .filter(({ newString }) => typeof newString === 'string')
    .map(({ oldString, newString }) => ({ path, kind: 'edited', before: string(oldString), after: string(newString) }))
}

export const TOOLS: Tools = {
  describe,
  editsOf,
  fileIn({ meta }) {
    const { type, text, path, lineStart } = fields(meta.display)
    if (type !== 'file' || typeof text !== 'string') return undefined
    return { text, language: extname(string(path) ?? '').slice(1), firstLine: integer(lineStart) ?? 1 }
  },
  relaysConversation: ({ action }) => action.kind === 'delegate' || action.kind === 'ask',
  isMarker: (line) => /^(?:\(no output\)|<\/?(?:shell|bash)_metadata>)$/.test(line),
}
