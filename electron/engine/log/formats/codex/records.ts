import { fields, integer, isObject, items, number, parseJson, string, timestamp, type Json } from '../../../json.ts'
import { textOf, type Block, type Body, type Header, type LogEvent, type WorkEnd } from '../../events/event.ts'
import {
  answerPart,
  callBody,
  eventsOf,
  failureOf,
  IN_A_TURN,
  NEW_TURN,
  promptOf,
  resultBody,
  tagIn,
  textBlocks,
  timeIn,
  turnEnd,
} from '../transcript.ts'
import { blocksOf, itemBodies, outputResult } from './results.ts'
import { describe } from './tools.ts'

/**
 * Most things are written twice: as a `response_item`, which is what the model sees, and as an `event_msg` for the
 * screen. The model's words and calls are taken from the first, and prompts and how commands ended from the second.
 */

export function readHeader(record: unknown): Header | undefined {
  const { type, payload } = fields(record)
  if (type !== 'session_meta' || !isObject(payload)) return undefined
  const spawn = fields(fields(fields(payload.source).subagent).thread_spawn)
  const spawnedBy = string(payload.parent_thread_id ?? spawn.parent_thread_id)
  const forkedFrom = string(payload.forked_from_id)
  return {
    format: 'codex',
    version: 0,
    // A subagent's `session_id` is its parent's.
    id: string(payload.id),
    createdAt: timeIn(payload.timestamp ?? fields(record).timestamp),
    cwd: string(payload.cwd),
    parentId: spawnedBy ?? forkedFrom,
    origin: spawnedBy === undefined ? undefined : 'subagent',
    inherited: forkedFrom === undefined ? 0 : 'older',
  }
}

/** Its input includes what was cached, and its output the reasoning. */
function usageBodies(usage: unknown, model?: unknown): Body[] {
  if (!isObject(usage)) return []
  const count = (name: string): number => number(usage[name]) ?? 0
  const tokens = {
    inputTokens: Math.max(0, count('input_tokens') - count('cached_input_tokens')),
    cacheWriteTokens: count('cache_write_input_tokens'),
    cachedTokens: count('cached_input_tokens'),
    outputTokens: count('output_tokens'),
  }
  return [{ kind: 'usage', usage: tokens, model: string(model) }]
}

/** As `{"completed": "…"}` or `"shutdown"`. */
function agentEnd(status: unknown): WorkEnd | undefined {
  const [word, detail] = isObject(status) ? (Object.entries(status)[0] ?? []) : [status]
  if (word === 'completed') return { kind: 'done' }
  if (word === 'errored' || word === 'failed') return { kind: 'failed', reason: string(detail) ?? 'error' }
  return word === 'shutdown' || word === 'interrupted' ? { kind: 'stopped' } : undefined
}

function endsOf(statuses: [unknown, unknown][]): Body[] {
  return statuses.flatMap(([id, status]): Body[] => {
    const end = agentEnd(status)
    return end && typeof id === 'string' ? [{ kind: 'job', jobId: id, callId: undefined, end }] : []
  })
}

const INJECTED = /^(?:<([a-z_]+)[ >]|# AGENTS\.md)/

function messageBodies({ role, content, internal_chat_message_metadata_passthrough: about }: Json): Body[] {
  const blocks = blocksOf(content)
  if (role === 'assistant') return [IN_A_TURN, answerPart(blocks)]
  const text = textOf(blocks)
  const [marked, tag] = INJECTED.exec(text) ?? []
  if (tag === 'subagent_notification') {
    const { agent_id, agent_path, status } = fields(parseJson(tagIn(text, tag) ?? ''))
    const said = textBlocks(string(Object.values(fields(status))[0]) ?? text)
    const senderId = string(agent_id ?? agent_path)
    return [{ kind: 'relayed', source: 'agent', blocks, said, senderId }, ...endsOf([[senderId, status]])]
  }
  const kind = string(items(fields(about).content_item_kinds)[0])
  const isPrompt = role === 'user' && (kind ? kind.startsWith('user.') : !marked || tag === 'image')
  // These two only repeat what other rows show.
  if (isPrompt || tag === 'turn_aborted' || tag === 'command_sessions') return []
  return [{ kind: 'context', blocks, source: tag ?? (marked ? 'AGENTS.md' : 'instructions') }]
}

/** Until its context is known, the sender is a path such as `/root/counter`. */
function relayedBodies({ author, recipient, content }: Json): Body[] {
  const blocks = blocksOf(content)
  const text = textOf(blocks).replace(/^Message Type: (?:.*\n){1,4}?Payload:\n?/, '')
  const isFromParent = string(recipient)?.startsWith(`${string(author)}/`) === true
  // A task is encrypted for the model, and then only its heading can be read.
  const said = text === '' ? blocks : textBlocks(text)
  return [{ kind: 'relayed', source: 'agent', blocks, said, senderId: isFromParent ? undefined : string(author) }]
}

function responseBodies(item: Json): Body[] {
  const asks = (tool: unknown, args: unknown, id = item.call_id): Body[] => [
    IN_A_TURN,
    answerPart([]),
    callBody(id, describe(string(tool) ?? '', args)),
  ]
  switch (item.type) {
    case 'message':
      return messageBodies(item)
    case 'agent_message':
      return relayedBodies(item)
    case 'reasoning': {
      const text = textOf(blocksOf(item.content)) || textOf(blocksOf(item.summary))
      return [IN_A_TURN, answerPart([{ type: 'reasoning', text }])]
    }
    case 'function_call':
      return asks(item.name, item.arguments)
    case 'custom_tool_call':
      return asks(item.name, { input: item.input })
    case 'local_shell_call':
      return asks('local_shell', item.action)
    case 'tool_search_call':
      return asks('tool_search', item.arguments)
    case 'tool_search_output':
      return [
        resultBody(
          item.call_id,
          textBlocks(
            items(item.tools)
              .map((tool) => fields(tool).name)
              .join('\n'),
          ),
        ),
      ]
    case 'web_search_call':
      // The model's server carries it out, and keeps the result.
      return [
        ...asks('web_search', item.action ?? {}, item.id),
        resultBody(item.id, [], { isError: item.status === 'failed' }),
      ]
    case 'function_call_output':
    case 'custom_tool_call_output': {
      const result = outputResult(item)
      const text = textOf(result.blocks)
      const waitedFor = text.startsWith('{"status":{') ? fields(fields(parseJson(text)).status) : {}
      return [result, ...endsOf(Object.entries(waitedFor))]
    }
    default:
      return []
  }
}

function subagentBodies({ kind, id, event_id, agent_thread_id, agent_path }: Json): Body[] {
  if (kind !== 'started') return endsOf([[agent_thread_id, kind]])
  const [childId = '', callId, name] = [agent_thread_id, id ?? event_id, agent_path].map(string)
  return [{ kind: 'child', childId, callId, name, label: undefined, isMember: false }]
}

function endBodies({ error }: Json): Body[] {
  if (!isObject(error)) return [turnEnd('completed')]
  const message = string(error.message) ?? ''
  const info = error.codex_error_info
  const reported = fields(Object.values(fields(info))[0]).http_status_code
  const status = integer(reported) ?? integer(Number(/\bstatus:? (\d{3})\b/.exec(message)?.[1]))
  const failure = failureOf(message, status, string(info))
  return [IN_A_TURN, { kind: 'stream', stream: { failure } }, turnEnd('error')]
}

function completedBodies(item: Json): Body[] {
  if (item.type === 'UserMessage') return [IN_A_TURN, promptOf(blocksOf(item.content))]
  if (item.type === 'SubAgentActivity') return subagentBodies(item)
  // What the user ran is in the next message to the model.
  return item.source === 'user_shell' ? [] : itemBodies(item)
}

function eventBodies(event: Json): Body[] {
  switch (event.type) {
    case 'task_started':
    case 'turn_started':
      return [NEW_TURN]
    case 'task_complete':
    case 'turn_complete':
      return endBodies(event)
    case 'turn_aborted':
      return [turnEnd('aborted')]
    case 'item_completed':
      return completedBodies(fields(event.item))
    case 'token_count':
      return usageBodies(fields(event.info).last_token_usage)
    case 'thread_name_updated':
      return [{ kind: 'title', title: string(event.thread_name) ?? '' }]
    // Transcripts that have no items have these instead.
    case 'user_message': {
      const images = [...items(event.images), ...items(event.local_images)]
      const attached = images.map((): Block => ({ type: 'other', label: 'image' }))
      return [IN_A_TURN, promptOf([...textBlocks(event.message), ...attached])]
    }
    case 'patch_apply_end':
      return itemBodies({ ...event, type: 'FileChange', id: event.call_id })
    case 'sub_agent_activity':
      return subagentBodies(event)
    default:
      return []
  }
}

function settingBodies({ model, cwd, approval_policy, sandbox_policy }: Json): Body[] {
  const sandbox = fields(sandbox_policy).type ?? fields(sandbox_policy).mode
  const settings = [
    ['model', model],
    ['directory', cwd],
    ['approval-policy', approval_policy],
    ['sandbox', sandbox],
  ] as const
  return settings.flatMap(([setting, value]) => (typeof value === 'string' ? { kind: 'setting', setting, value } : []))
}

function bodiesOf(type: string, payload: Json): Body[] {
  switch (type) {
    case 'response_item':
      return responseBodies(payload)
    case 'event_msg':
      return eventBodies(payload)
    case 'token_usage_record':
      return usageBodies(payload.usage, payload.model)
    case 'turn_context':
      return settingBodies(payload)
    case 'compacted':
      return [{ kind: 'compaction', blocks: textBlocks(payload.message), usage: undefined }]
    case 'session_meta': {
      const title = string(payload.agent_path)?.split('/').at(-1)
      const request: Body = {
        kind: 'request',
        model: undefined,
        provider: string(payload.model_provider),
        system: undefined,
      }
      return title ? [request, { kind: 'title', title }] : [request]
    }
    default:
      return []
  }
}

export function readEvents(record: unknown): LogEvent[] {
  if (!isObject(record) || typeof record.type !== 'string') return []
  const payload = fields(record.payload)
  const events = eventsOf(record.type, timeIn(record.timestamp), bodiesOf(record.type, payload))
  if (events[0]!.body.kind === 'call') events[0]!.time = timestamp(payload.started_at_ms) ?? events[0]!.time
  return events
}
