import { randomBytes, randomUUID } from 'node:crypto'
import { uptime } from 'node:os'
import { z } from 'zod'
import { TASK_STATUSES } from '#shared/agents.ts'
import { isAlive } from '../processes.ts'

const text = z.string().optional()
const number = z.number().optional()

/** A record in `state.json`. dsh-herdr keeps fields that it does not know, and so do we. */
export const TASK = z.looseObject({
  taskId: z.string().regex(/^[\w-]+$/),
  name: z.string(),
  kind: z.string(),
  cwd: z.string(),
  artifactDir: z.string(),
  role: z.string().default('worker'),
  status: z.enum(TASK_STATUSES),
  createdAt: z.number(),
  updatedAt: z.number(),
  promptedAt: number,
  settledAt: number,
  closedAt: number,
  queuedMs: number,
  inboxOffset: number,
  model: text,
  thinking: text,
  paneId: text,
  tabId: text,
  workspaceId: text,
  sessionPath: text,
  clientTaskId: text,
  machine: text,
  error: text,
  baseline: z.looseObject({ head: text, dirty: z.array(z.string()).default([]) }).optional(),
  worktree: z.looseObject({ path: z.string(), branch: z.string(), repo: z.string(), base: text }).optional(),

  // The rest is ours.
  /** Unlike a pane's id, this never comes back for another pane. */
  terminalId: text,
  objective: text,
  agentArgs: z.array(z.string()).optional(),
  /** The process that is queueing, starting or prompting it. Nobody else touches the task while that lives. */
  owner: z.object({ pid: z.number(), run: z.string(), since: z.number() }).optional(),
  /** Written just before a pane is made, so that the pane can be found if its id is never written. */
  placing: z.object({ label: text, known: z.array(z.string()), newWorkspace: text }).optional(),
  /** The task has certainly not been sent, and goes out once the agent is ready. */
  unsent: z.boolean().optional(),
  /** A prompt that has been, or is being, sent without proof that it arrived. */
  unconfirmed: z.object({ text: z.string(), stateSeq: z.number() }).optional(),
  /** Where this round begins in the transcript, and the state of `result.md` then. What is older is an earlier round's. */
  round: z.object({ transcriptBytes: z.number(), resultStamp: text }).optional(),
  /** herdr's state counter when the task was last settled. While it stands, what herdr reports is old news. */
  settledSeq: number,
  /** The DSH session and the call that spawned it. */
  origin: z.object({ sessionId: z.string(), callId: z.string() }).optional(),
  /** The session that has yet to hear how this round ends, the DSH that it was in, and the block that it knows of. */
  owed: z.object({ sessionId: z.string(), dshPid: z.number(), knownBlock: number }).optional(),
  summary: text,
  changed: z.object({ files: z.number(), added: z.number(), removed: z.number() }).optional(),
  unseen: z.boolean().optional(),
})

export type Task = z.infer<typeof TASK>

export function hexDigits(): string {
  return randomBytes(2).toString('hex')
}

export function newTaskId(): string {
  return `t${Date.now().toString(36)}${hexDigits()}`
}

/** A thread that is restarted keeps its process id, and gets a new one of these. */
const RUN = randomUUID()

export function thisOwner(): Task['owner'] {
  return { pid: process.pid, run: RUN, since: Date.now() }
}

export function hasLiveOwner({ owner }: Task): boolean {
  if (!owner) return false
  if (owner.pid === process.pid) return owner.run === RUN
  // After a reboot, its id may be anybody's.
  if (owner.since < Date.now() - uptime() * 1000 - 60_000) return false
  return isAlive(owner.pid)
}
