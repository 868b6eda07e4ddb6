import { fields, isObject, type Json } from '../../json.ts'
import { asText } from './messages.ts'

/** Builds of DSH before its first release spelled some events otherwise. Every release reads them as the later ones. */

const LEGACY = 'legacy'

function endingOf(reason: Json): Json {
  const { kind, step, failure, ...rest } = reason
  const isBare = Object.keys(reason).length === 1
  if (isBare && (kind === 'aborted' || kind === 'disposed'))
    return { kind: 'aborted', reason: { kind: kind === 'aborted' ? LEGACY : kind } }
  if (kind !== 'error' || 'error' in reason || !Number.isSafeInteger(step)) return reason
  return { kind, error: failure ?? { code: 'UNKNOWN', ...rest } }
}

function dataOf(type: unknown, data: Json, id: () => string): Json {
  switch (type) {
    case 'turn/start': {
      const { trigger, ...rest } = data
      return typeof fields(trigger).kind === 'string' ? rest : data
    }
    case 'turn/end': {
      const reason = isObject(data.reason) ? endingOf(data.reason) : data.reason
      return reason === data.reason ? data : { ...data, reason }
    }
    case 'user/message':
      return 'id' in data || 'role' in data ? data : { ...data, id: id(), role: 'user' }
    case 'assistant/message': {
      if ('message' in data || !isObject(data.provenance)) return data
      const { content, provenance, ...rest } = data
      return { ...rest, message: { id: id(), role: 'assistant', content, source: { ...provenance, kind: 'model' } } }
    }
    case 'tool/result': {
      if ('message' in data || typeof data.isError !== 'boolean') return data
      const { callId, content, isError, ...rest } = data
      const block = { type: 'tool-result', toolCallId: callId, content, isError }
      return { ...rest, message: { id: id(), role: 'user', content: [block], source: { kind: 'tool', callId } } }
    }
    default:
      return data
  }
}

/** The event of format 0 in today's spelling. Most are returned as they are. */
export function modernised(event: Json): Json {
  const { type, data } = event
  if (!isObject(data)) return event
  if (type === 'steering/message') {
    const { turn: _turn, message, ...rest } = data
    return modernised({ ...event, type: 'user/message', data: message ?? rest })
  }
  const modern = dataOf(type, data, () => `${LEGACY}-message-${asText(event.seq)}`)
  return modern === data ? event : { ...event, data: modern }
}
