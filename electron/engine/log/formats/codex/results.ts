import { fields, integer, items, parseJson, string, type Json } from '../../../json.ts'
import { textOf, type Block, type Body, type Result, type WorkEnd } from '../../events/event.ts'
import { callBody, exitOf, resultBody, textBlocks } from '../transcript.ts'
import { describe } from './tools.ts'

export function blocksOf(content: unknown): Block[] {
  if (typeof content === 'string') return textBlocks(content)
  return items(content)
    .map(fields)
    .flatMap(({ type, text }): Block[] => {
      if (typeof text === 'string') return textBlocks(text)
      return [{ type: 'other', label: string(type)?.replace(/^(?:input|local)_/, '') ?? 'unknown' }]
    })
}

/** The lines that Codex puts before the output of a command, a patch or a program. */
const HEADING = /^(?:Chunk ID|Exit code|Wall time|Script|Command)\b(?:.*\n){1,8}?Output:(?:\n|$)/
const TIMED_OUT = /^command timed out after (\d+) milliseconds/m
const REFUSED = /^.{0,80}rejected by user/

const PROGRAM_ENDS = new Map<unknown, WorkEnd>([
  ['completed', { kind: 'done' }],
  ['failed', { kind: 'failed', reason: 'Script failed' }],
  ['terminated', { kind: 'stopped' }],
])

export function jobEnd(code: number | undefined): WorkEnd | undefined {
  return code === undefined ? undefined : { kind: 'exit', code }
}

/** What the model was told of a call. Its `meta` has the exit code, if that was part of it. */
export function outputResult({ call_id, output }: Json): Result {
  const blocks = blocksOf(fields(output).content ?? output)
  const whole = textOf(blocks)
  if (whole.startsWith('aborted')) return resultBody(call_id, blocks, { isError: true, fault: 'aborted' })
  if (REFUSED.test(whole)) return resultBody(call_id, blocks, { isError: true, fault: 'declined' })
  const json = fields(whole.startsWith('{') ? parseJson(whole) : undefined)
  const heading = HEADING.exec(whole.slice(0, 1000))?.[0] ?? ''
  const text = ('metadata' in json ? string(json.output) : undefined) ?? whole.slice(heading.length)
  const printed = /^(?:Process exited with code|Exit code:) (-?\d+)/m.exec(heading)?.[1]
  const exitCode = integer(fields(json.metadata).exit_code) ?? integer(Number(printed))
  const timeoutMs = exitCode ? Number(TIMED_OUT.exec(text.slice(0, 200))?.[1]) : 0
  const [, state, cell] = /^Script (\w+)(?: with cell ID (\w+))?/.exec(whole) ?? []
  const isError = /^(?:Script failed|failed to parse function arguments|unsupported (?:custom tool )?call)/.test(whole)
  return resultBody(
    call_id,
    [...textBlocks(text.replace(/^\n/, '')), ...blocks.filter(({ type }) => type !== 'text')],
    {
      isError,
      fault: isError ? 'passed-on' : undefined,
      exit: timeoutMs ? { kind: 'timeout', timeoutMs } : exitOf(exitCode),
      work: {
        movedToJob: /^Process running with session ID (\d+)/m.exec(heading)?.[1],
        child: string(json.agent_id ?? json.task_name),
        jobId: cell && `cell ${cell}`,
        end: jobEnd(exitCode) ?? PROGRAM_ENDS.get(state),
      },
      meta: { exitCode },
    },
  )
}

/** Codex's own account of a command, a patch or an MCP call. Inside a program, it is the only record of the call too. */
export function itemBodies(item: Json): Body[] {
  const { type, id, status } = item
  const both = (tool: string, args: unknown, blocks: Block[], more: Partial<Result>): Body[] => [
    callBody(id, describe(tool, args)),
    resultBody(id, blocks, status === 'declined' ? { isError: true, fault: 'declined' } : more),
  ]
  if (type === 'CommandExecution') {
    const exitCode = integer(item.exit_code)
    const workdir = string(item.cwd)?.replace(/^file:\/\/(?:\/(?=[A-Za-z]:))?/, '')
    const isError = status === 'failed' && !exitCode
    const more = { isError, exit: exitOf(exitCode), meta: { exitCode } }
    return both('exec_command', { cmd: item.command, workdir }, textBlocks(item.aggregated_output), more)
  }
  if (type === 'FileChange') {
    const { changes, stdout, stderr, success } = item
    const isError = status === 'failed' || success === false
    const output = textBlocks(`${string(stdout) ?? ''}${string(stderr) ?? ''}`)
    return both('apply_patch', { changes }, output, { isError, meta: { changes, exitCode: 0 } })
  }
  if (type !== 'McpToolCall') return []
  const blocks = blocksOf(fields(item.error).message ?? fields(item.result).content)
  const tool = `mcp__${string(item.server)}__${string(item.tool)}`
  return both(tool, item.arguments ?? {}, blocks, { isError: status === 'failed' })
}
