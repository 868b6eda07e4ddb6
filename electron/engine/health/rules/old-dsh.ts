import { fields, isObject, items, type Json } from '../../json.ts'
import { envelopeOf, PACKED, shapesOf } from './events.ts'
import { outcomeOf, TRUE } from './messages.ts'
import { ANY, by, exact, filled, leaf, list, loose, NAME, oneOf, OBJECT, POSITIVE, where, type Shape } from './shape.ts'

/** What DSH 0.1.0 asks of an event. It reads only format 0, and asks far less than the converters of later releases. */

/** Format 0 gained these after 0.1.0. */
const LATER_TYPES = new Set([
  'model/selection',
  'session-log-deepseek/delivery-accepted',
  'subagent/model-selection-policy',
])

const ROUTE = { provider: NAME, model: NAME }
const BLOCKS = list(OBJECT)

function message(role: string, source: Shape, content = BLOCKS): Shape {
  return loose({ id: NAME, role: oneOf(role), source, content })
}

const BARE = exact({ kind: ANY })
const DEFAULTS = exact({}, { reasoningEffort: TRUE, maxTokens: TRUE })
/** The result of a call with no id is refused, also the one that 0.1.0 itself adds after a crash. */
const ANSWER = list(by('type', { 'tool-call': loose({ id: NAME }) }, OBJECT))
const RESULT = message(
  'user',
  loose({ kind: oneOf('tool'), callId: NAME }),
  filled(loose({ type: oneOf('tool-result'), content: list(ANY) }), 1),
)

const SHAPES = new Map(
  Object.entries({
    'user/message': message('user', loose({ kind: NAME })),
    'assistant/message': loose({ message: message('assistant', loose({ kind: oneOf('model'), ...ROUTE }), ANSWER) }),
    'tool/result': loose({
      message: where(RESULT, 'source', (result) => outcomeOf(result, 0).toolCallId === fields(result.source).callId),
    }),
    'agent/inbox/spliced': loose(
      { target: oneOf('next-turn', 'next-step'), start: leaf(Number.isSafeInteger), inserted: BLOCKS },
      { removedCount: leaf(Number.isSafeInteger) },
    ),
    'request/header': loose(
      {
        header: where(
          loose({ config: loose(ROUTE, { reasoningEffort: NAME }) }, { adapterDefaults: DEFAULTS }),
          'adapterDefaults',
          ({ adapterDefaults, config }) => Object.keys(fields(adapterDefaults)).every((key) => key in fields(config)),
        ),
      },
      { reason: leaf((reason) => reason !== 'fallback') },
    ),
    'turn/start': loose({}, { trigger: leaf(() => false) }),
    'turn/end': exact({
      turn: POSITIVE,
      reason: by(
        'kind',
        {
          completed: BARE,
          blocked: BARE,
          'max-tokens': BARE,
          interrupted: BARE,
          disposed: BARE,
          aborted: loose({ reason: ANY }),
          error: loose({ error: ANY }),
        },
        loose({ kind: NAME }),
      ),
    }),
  }),
)

/** Whether 0.1.0 refuses a log for the fields of this event. */
export function oldDshRefuses(event: Json): boolean {
  const type = event.type as string
  if (envelopeOf(type, 0).flawIn(event)) return true
  const shape = shapesOf(0).get(type)
  if (!shape) return event.ignorable !== true || type === 'request/header-delta' || type === 'mode/set'
  if (!PACKED.has(type)) return (SHAPES.get(type) ?? OBJECT).flawIn(event.data) !== undefined
  // It does not mind a call with no id or name.
  const data = fields(event.data)
  return (
    shape.flawIn({ ...data, ...(data.id === '' && { id: 'any' }), ...(data.name === '' && { name: 'any' }) }) !==
    undefined
  )
}

/** Whether only a release after 0.1.0 writes and reads this. */
export function isFromLaterRelease({ type, ignorable, sourceEventSeqs, data }: Json): boolean {
  if (sourceEventSeqs !== undefined) return items(sourceEventSeqs).some((one) => Array.isArray(one))
  if (type === 'subagent/descriptor') return isObject(data) && data.version !== 2
  return LATER_TYPES.has(type as string) && ignorable !== true
}
