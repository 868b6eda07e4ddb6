import { contentOf, SOME_NAME, SOME_TEXT } from './messages.ts'
import {
  always,
  ANY,
  between,
  by,
  COUNT,
  exact,
  filled,
  FLAG,
  INTEGER,
  leaf,
  list,
  NAME,
  oneOf,
  or,
  POSITIVE,
  TEXT,
  where,
  type Shape,
} from './shape.ts'
import type { Json } from '../../json.ts'

/** The events beside the conversation, as DSH's converters have frozen them for formats 0 to 2. */

const DELEGATED = { source: oneOf('delegation') }
const ROUTE = { provider: NAME, model: NAME }

/** A restriction that cannot be read is still in force, so its stand-in is the strictest. */
export const SETTINGS: Record<string, Shape> = {
  'agent-preset/selected': exact({ agentPreset: TEXT }),
  'permission/preset': exact({ preset: NAME }),
  'approval/policy': exact({ policy: or(oneOf('ask', 'never'), () => 'ask') }, DELEGATED),
  'sandbox/mode': exact(
    { mode: or(oneOf('read-only', 'workspace-write', 'danger-full-access'), () => 'read-only') },
    DELEGATED,
  ),
  'plan/mode': exact({ active: or(FLAG, () => true) }),
  'model/selection': exact(ROUTE, { reasoningEffort: NAME }),
  'subagent/model-selection-policy': exact({
    allowedModels: where<Json[]>(
      filled(exact(ROUTE)),
      '',
      (all) => new Set(all.map(({ provider, model }) => JSON.stringify([provider, model]))).size === all.length,
    ),
  }),
}

const GOAL_REF = { id: NAME, revision: POSITIVE }
const GOAL = { ...GOAL_REF, objective: NAME, maxGoalRounds: POSITIVE }
const GOAL_CHANGE = { kind: always('goal/change'), version: oneOf(1) }

const INSTANT = leaf(
  (value) => typeof value === 'string' && /^(?!0000)\d{4}-/.test(value) && new Date(value).toJSON() === value,
)
const SCHEDULE_ID = where<string>(NAME, '', (id) => id.trim() === id)
const SCHEDULE = { id: SCHEDULE_ID, kind: ANY, prompt: NAME, scheduledAt: INSTANT }
const SCHEDULE_CHANGE = { version: oneOf(1), operation: ANY }

const HOOK = { turn: COUNT, point: NAME, handlerId: NAME }
const TEAM = { version: oneOf(1), teamId: NAME }
const MEMBER = { runId: NAME, seq: POSITIVE }

export const WORK: Record<string, Shape> = {
  'approval/asked': exact({ id: NAME, toolName: SOME_NAME }, { callId: NAME, reason: TEXT }),
  'approval/decided': exact({ id: NAME, outcome: oneOf('allowed-once', 'rejected', 'cancelled', 'unavailable') }),
  'feedback/record': exact({ text: NAME }),
  'todo/write': exact({
    todos: list(
      exact({ content: SOME_TEXT, status: or(oneOf('pending', 'in_progress', 'completed'), () => 'pending') }),
    ),
  }),
  'goal/change': by(
    'operation',
    { clear: exact({ ...GOAL_CHANGE, operation: ANY, cleared: exact(GOAL_REF), clearedAt: COUNT }) },
    exact({
      ...GOAL_CHANGE,
      operation: oneOf('create', 'edit', 'pause', 'resume', 'complete', 'block'),
      goal: by(
        'phase',
        { blocked: exact({ ...GOAL, phase: ANY, blockedReason: exact({ code: NAME, message: NAME }) }) },
        exact({ ...GOAL, phase: oneOf('active', 'paused', 'complete') }),
      ),
      roundsStarted: COUNT,
      createdAt: COUNT,
      updatedAt: COUNT,
    }),
  ),
  'schedule/change': by('operation', {
    create: exact({
      ...SCHEDULE_CHANGE,
      schedule: by('kind', {
        at: exact(SCHEDULE),
        after: exact({ ...SCHEDULE, afterSeconds: POSITIVE }),
        every: exact({ ...SCHEDULE, everySeconds: where<number>(COUNT, '', (seconds) => seconds >= 300) }),
      }),
    }),
    delete: exact({ ...SCHEDULE_CHANGE, id: SCHEDULE_ID }),
    dispatch: exact({ ...SCHEDULE_CHANGE, id: SCHEDULE_ID }, { acceptedAt: INSTANT }),
  }),
  'hook/invoked': exact({ ...HOOK, dialect: oneOf('claude-code', 'codex') }, { matcher: TEXT }),
  'hook/result': exact({ ...HOOK, decision: NAME, durationMs: between(0) }, { exitCode: INTEGER, stderrSummary: TEXT }),
  'team/member': exact({
    ...TEAM,
    member: exact(
      {
        id: NAME,
        name: TEXT,
        description: TEXT,
        provider: TEXT,
        context: oneOf('fresh', 'fork'),
        phase: oneOf('provisioning', 'active', 'failed'),
      },
      { error: TEXT },
    ),
  }),
  'team/task': exact({
    ...TEAM,
    task: exact(
      {
        id: NAME,
        revision: POSITIVE,
        subject: TEXT,
        description: TEXT,
        status: oneOf('pending', 'in_progress', 'completed', 'deleted'),
        blockedBy: list(NAME),
        writeScopes: list(TEXT),
      },
      { ownerId: NAME },
    ),
  }),
  'team/message/queued': exact({
    ...TEAM,
    message: exact({
      id: NAME,
      senderId: NAME,
      senderName: TEXT,
      targetId: NAME,
      delivery: oneOf('quiet', 'wakeup'),
      content: contentOf(0),
    }),
  }),
  'team/message/delivered': exact({ ...TEAM, messageId: NAME, targetId: NAME }),
  'tool-workflow/run-start': exact({ runId: NAME, name: SOME_NAME }),
  'tool-workflow/run-end': exact({ runId: NAME, stopReason: oneOf('completed', 'cancelled', 'error') }),
  'tool-workflow/agent-start': exact({ ...MEMBER, label: SOME_TEXT, childId: NAME }, { phase: TEXT }),
  'tool-workflow/agent-end': exact({ ...MEMBER, outcome: oneOf('completed', 'failed', 'cancelled') }),
  'web/deepseek-search-llm-request': exact({
    endpoint: NAME,
    apiVersion: NAME,
    body: exact({
      model: NAME,
      max_tokens: POSITIVE,
      messages: filled(
        exact({ role: oneOf('user'), content: filled(exact({ type: oneOf('text'), text: TEXT }), 1) }),
        1,
      ),
      tools: filled(exact({ type: oneOf('web_search_20250305'), name: oneOf('web_search'), max_uses: POSITIVE }), 1),
    }),
  }),
}
