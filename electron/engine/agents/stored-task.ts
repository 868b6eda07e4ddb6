import { win32 } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import { MESSAGE_KINDS, OBSTACLES, PROMPT_RECEIPTS, STORED_STATUSES } from '#shared/agents.ts'
import { RUN_OUTCOMES } from '#shared/attempts.ts'
import { ERROR_CODES } from '#shared/error-codes.ts'
import type { Problem } from '#shared/errors.ts'
import { isUnsent, settledSeqOf, statusOf, type Task, type TaskState } from './task.ts'

/** A task as `state.json` has it: dsh-herdr's record, with fields of ours that dsh-herdr keeps without knowing them. */

const text = z.string().optional()
const number = z.number().optional()
const flag = z.boolean().optional()
const objectId = z.hex().optional()

const SNAPSHOTS = z.object({
  formatVersion: z.literal(1),
  store: z.string(),
  root: z.string(),
  rounds: z.array(
    z.object({
      start: objectId,
      end: objectId,
      promptedAt: number,
      startedAt: number,
      endedAt: number,
      workedMs: number,
      isApproximate: flag,
      paths: z.array(z.string()).optional(),
    }),
  ),
  isDeleted: flag,
})

const AWAITED = z.object({
  followUp: z.object({ text: z.string(), kind: z.enum(MESSAGE_KINDS).optional(), round: number }),
  at: z.number(),
  sessionValue: text,
  transcriptBytes: z.number(),
  receipt: z.enum(PROMPT_RECEIPTS),
})

export const OWNER = z.object({ pid: z.number(), run: z.string(), since: z.number() })
const texts = z.array(z.string()).optional()
export const COMMANDS = z.object({ setUp: text, check: text, copy: texts })
const RUN = z.object({
  startedAt: z.number(),
  owner: OWNER.optional(),
  isStopAsked: flag,
  outcome: z.enum(RUN_OUTCOMES).optional(),
  durationMs: number,
  exitCode: number,
  line: text,
})

const LANDING = z.object({
  branch: z.string(),
  before: z.hex(),
  commit: z.hex(),
  head: z.hex(),
  work: z.hex(),
  rounds: number,
})

/** One that a newer version knows and this one does not is shown in the English of `error`. */
const PROBLEM = z.looseObject({ reason: z.enum(Object.keys(ERROR_CODES)), message: z.string() })

/** These are the same in the file and in a `Task`. */
const PLAIN = z.object({
  taskId: z.string().regex(/^[\w-]+$/),
  name: z.string(),
  kind: z.string(),
  cwd: z.string(),
  artifactDir: z.string(),
  role: z.string().default('worker'),
  createdAt: z.number(),
  updatedAt: z.number(),
  promptedAt: number,
  queuedMs: number,
  inboxOffset: number,
  model: text,
  thinking: text,
  paneId: text,
  tabId: text,
  workspaceId: text,
  clientTaskId: text,
  machine: text,
  baseline: z.looseObject({ head: text, dirty: z.array(z.string()).default([]) }).optional(),
  worktree: z
    .looseObject({
      path: z.string(),
      branch: z.string(),
      repo: z.string(),
      base: text,
      from: text,
      namedLoss: text,
      removedAt: number,
      rescued: z.array(z.string()).optional(),
      isBranchRemoved: flag,
      made: texts,
      hooks: z.record(z.string(), z.string()).optional(),
    })
    .optional(),
  // The rest is ours.
  terminalId: text,
  server: text,
  laterSession: text,
  label: text,
  title: text,
  attempt: z.object({ group: z.string(), index: z.number() }).optional(),
  commands: COMMANDS.optional(),
  setUp: RUN.optional(),
  check: RUN.extend({ round: z.number(), snapshot: objectId, made: texts, changedMeanwhile: texts }).optional(),
  isCheckAsked: flag,
  landing: LANDING.optional(),
  moving: z.object({ landing: LANDING, isUndo: flag, owner: OWNER.optional() }).optional(),
  requeuesAfterCrash: z.boolean().optional(),
  snapshots: SNAPSHOTS.optional(),
  objective: text,
  agentArgs: z.array(z.string()).optional(),
  round: z.object({ transcriptBytes: z.number(), resultStamp: text, interrupted: number }).optional(),
  awaited: z.array(AWAITED).optional(),
  origin: z.object({ sessionId: z.string(), callId: z.string() }).optional(),
  owed: z.object({ sessionId: z.string(), dshPid: z.number(), knownBlock: number }).optional(),
  changed: z.object({ files: z.number(), added: z.number(), removed: z.number() }).optional(),
})

/** Together, these are its state. */
const STATE = z.object({
  status: z.enum(STORED_STATUSES),
  closedAt: number,
  // The rest is ours.
  owner: OWNER.optional(),
  placing: z.object({ label: text, known: z.array(z.string()), newWorkspace: text, splits: text }).optional(),
  unsent: z.boolean().optional(),
  /** Of a blocked task that is unsent, unless it is a dialog. */
  obstacle: z.enum(OBSTACLES).optional().catch(undefined),
  unconfirmed: z.object({ text: z.string(), stateSeq: z.number() }).optional(),
  settledSeq: number,
  suspended: flag,
  closedUnfinished: flag,
  /**
   * Other programs know all of these as `interrupted`. The counter is kept from them too, since with it version 0.1.0
   * would judge the round again, and call an idle agent completed.
   */
  stop: z
    .object({ outcome: z.enum(['interrupted', 'cut-off', 'stopped']), settledSeq: number })
    .optional()
    .catch(undefined),
})

const STORED = z.object({
  ...PLAIN.shape,
  ...STATE.shape,
  /** Whatever herdr reported, be that a path or an id. */
  sessionPath: text,
  settledAt: number,
  error: text,
  // The rest is ours.
  summary: text,
  problem: PROBLEM.optional().catch(undefined),
  unseen: z.boolean().optional(),
})

/** dsh-herdr changes `status` and leaves our fields as they were, so any combination can occur. */
function stateOf(stored: z.infer<typeof STORED>): TaskState {
  const { status, closedAt, owner, placing, unsent = false, unconfirmed: prompt, settledSeq, stop } = stored
  if (status === 'closed') return { phase: 'closed', closedAt, wasUnfinished: stored.closedUnfinished }
  if (owner && status === 'queued') return { phase: 'queued', owner, isResume: !unsent }
  if (owner)
    return prompt ? { phase: 'sending', owner, prompt } : { phase: 'starting', owner, isResume: !unsent, placing }
  // dsh-herdr's `completed` says only that the agent is idle.
  if (stop && settledSeq === undefined && (status === 'interrupted' || status === 'completed'))
    return { phase: 'ended', outcome: stop.outcome, settledSeq: stop.settledSeq }
  if (status === 'failed' || status === 'gone' || status === 'interrupted')
    return { phase: 'ended', outcome: status, settledSeq }
  // dsh-herdr calls any idle agent completed, even one that never got its prompt.
  if (prompt) return { phase: 'unconfirmed', prompt }
  if (unsent) return { phase: 'unsent', obstacle: status === 'blocked' ? (stored.obstacle ?? 'dialog') : undefined }
  if (status === 'completed' || status === 'idle') return { phase: 'ended', outcome: status, settledSeq }
  if (status === 'blocked' && stored.suspended) return { phase: 'suspended' }
  if (status === 'blocked') return settledSeq === undefined ? { phase: 'dialog' } : { phase: 'question', settledSeq }
  if (status === 'starting' && stored.objective === undefined) return { phase: 'starting-elsewhere' }
  return { phase: 'working', status: status === 'working' ? status : 'running' }
}

function stateFields(task: Task): z.infer<typeof STATE> {
  const { state } = task
  const status = statusOf(task)
  const settledSeq = settledSeqOf(task)
  const isStop = status === 'interrupted' || status === 'cut-off' || status === 'stopped'
  return {
    status: isStop ? 'interrupted' : status,
    closedAt: state.phase === 'closed' ? state.closedAt : undefined,
    owner: 'owner' in state ? state.owner : undefined,
    placing: state.phase === 'starting' ? state.placing : undefined,
    unsent: isUnsent(task) || undefined,
    obstacle: state.phase === 'unsent' && state.obstacle !== 'dialog' ? state.obstacle : undefined,
    unconfirmed: 'prompt' in state ? state.prompt : undefined,
    settledSeq: isStop ? undefined : settledSeq,
    suspended: state.phase === 'suspended' || undefined,
    closedUnfinished: state.phase === 'closed' ? state.wasUnfinished : undefined,
    stop: isStop ? { outcome: status, settledSeq } : undefined,
  }
}

/** Undefined for a record that is not understood. */
export function decodeTask(record: unknown): Task | undefined {
  const stored = STORED.safeParse(record).data
  if (!stored) return undefined
  const { sessionPath: value, settledAt: at, summary, error, unseen } = stored
  // Other writers change `error` and leave `problem` as it was.
  const problem = stored.problem?.message === error ? (stored.problem as Problem | undefined) : undefined
  const ending = { at, summary, error: problem ? undefined : error, problem, unseen }
  return {
    ...PLAIN.parse(stored),
    state: stateOf(stored),
    // Windows' rule also takes a POSIX path for absolute, and the task may be on either.
    session: value === undefined ? undefined : { kind: win32.isAbsolute(value) ? 'path' : 'id', value },
    ending: Object.values(ending).some((field) => field !== undefined) ? ending : undefined,
  }
}

/** What `earlier` has and a task does not tell stays as it is. */
export function encodeTask(task: Task, earlier: object = { schemaVersion: 1 }): object {
  const { state, session, ending, ...plain } = task
  return {
    ...earlier,
    ...plain,
    ...(!isDeepStrictEqual(decodeTask(earlier)?.state, state) && stateFields(task)),
    sessionPath: session?.value,
    settledAt: ending?.at,
    summary: ending?.summary,
    error: ending?.problem?.message ?? ending?.error,
    problem: ending?.problem,
    unseen: ending?.unseen,
  }
}
