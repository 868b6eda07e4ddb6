import { z } from 'zod'
import {
  isActive,
  MESSAGE_KINDS,
  PANE_MODES,
  ROLES,
  THINKING_LEVELS,
  type CloseOptions,
  type Dialog,
  type FleetView,
  type FollowUp,
  type PaneFrame,
  type PaneInput,
  type PaneMode,
  type SpawnRequest,
  type TaskDetail,
} from '../agents.ts'
import {
  COMMAND_NAMES,
  type AgentChoice,
  type CommandName,
  type Project,
  type ProjectCommands,
  type Standing,
} from '../attempts.ts'
import type { RestoreRequest } from '../changes.ts'
import type { WorktreeLoss } from '../worktrees.ts'
import { action, AS_ASKED, body, flag, index, query, signal, subscription, text, type ApiOf } from './declare.ts'

const option = flag.optional()
const choice = z.object({ kind: text.optional(), model: text.optional(), thinking: z.enum(THINKING_LEVELS).optional() })
const commands = z.object({ setUp: text.optional(), check: text.optional(), copy: z.array(text).optional() })
const spawnRequest = z.object({
  prompt: body,
  cwd: text,
  name: text.optional(),
  role: z.enum(ROLES).optional(),
  agentArgs: z.array(text).optional(),
  clientTaskId: text.optional(),
  isolated: option,
  from: text.optional(),
  machine: text.optional(),
})
const followUp = z.object({ text: body, kind: z.enum(MESSAGE_KINDS).optional(), round: index.optional() })
const closeOptions = z.object({ force: option, removeWorktree: option, discardWork: text.optional() })
const restoreRequest = z.object({ path: text, round: index.optional(), staged: option, undo: option })
const paneInput = z.union([z.object({ text }), z.object({ paste: body.max(500_000) }), z.object({ scroll: z.int() })])

/** Coding agents in herdr. A task is named by its id. */
export const AGENT_CALLS = {
  fleet: query<() => FleetView>([], { on: ['agents-changed'] }),
  refreshFleet: action<() => void>([]),
  modelAliases: query<() => string[]>([], { on: ['settings-changed'] }),
  /** Null for a folder that is in no repository. This machine is null too. */
  project: query<(folder: string, machine: string | null) => Project | null>([text, text.nullable()], AS_ASKED),
  /**
   * Starts one agent, or several attempts. Returns their ids once they are on record, and they then queue and start in
   * the background. The commands that are given become the folder's own.
   */
  spawnAgents: action<(request: SpawnRequest, choices: AgentChoice[], commands: ProjectCommands) => string[]>([
    spawnRequest,
    z.array(choice),
    commands,
  ]),
  /** Nothing tells us when the user edits a file or moves a branch. */
  standing: query<(id: string) => Standing>([text], { on: ['agents-changed'], everyMs: () => 3000 }),
  commandOutput: query<(id: string, name: CommandName) => string>([text, z.enum(COMMAND_NAMES)], {
    on: ['agents-changed'],
    everyMs: () => 1000,
  }),
  /** For a task, its other attempts and its folder. */
  changeCommands: action<(id: string, commands: ProjectCommands) => void>([text, commands]),
  runCheck: action<(id: string) => void>([text]),
  /** Stops its set-up command or its check. */
  stopCommand: action<(id: string) => void>([text]),
  resumeTask: action<(id: string) => void>([text]),
  startAgain: action<(id: string) => void>([text]),
  leaveQueue: action<(id: string) => void>([text]),
  /** What removing its worktree needs consent for, if anything. */
  worktreeLoss: action<(id: string) => WorktreeLoss | undefined>([text]),
  /** An agent at work changes files and writes notes, of which herdr says nothing. */
  task: query<(id: string) => TaskDetail & { status: string }>([text], {
    on: ['agents-changed'],
    everyMs: (task) => task !== undefined && isActive(task.status) && 2500,
  }),
  restoreFile: action<(id: string, request: RestoreRequest) => void>([text, restoreRequest]),
  /** Without a free slot it waits in the queue. `goAhead` is the user's word for a screen that cannot be checked. */
  followUp: action<(id: string, message: FollowUp, goAhead: boolean) => void>([text, followUp, flag]),
  /** Types the task that waits for a go-ahead, or the prompt that is in doubt. */
  sendWaiting: action<(id: string) => void>([text]),
  /** herdr says nothing when one dialog follows another, or the choice moves. */
  dialog: query<(id: string) => Dialog>([text], { on: ['agents-changed'], everyMs: () => 1000 }),
  /** They are sent only if the dialog with this stamp is still showing. */
  sendKeys: action<(id: string, keys: string[], stamp: string) => void>([text, z.array(text), text]),
  interruptTask: action<(id: string) => void>([text]),
  markIdle: action<(id: string) => void>([text]),
  confirmPane: action<(id: string) => void>([text]),
  closeTask: action<(id: string, options: CloseOptions) => void>([text, closeOptions]),
  markSeen: action<(id: string) => void>([text]),
  /** The key of its present transcript, which is fetched first if it is on another machine. */
  transcriptKey: action<(id: string) => string>([text]),
  taskFolder: action<(id: string) => string>([text]),
  openInEditor: action<(id: string) => void>([text]),
  /** Keeps a live view of an agent's pane, and returns the id of its stream. */
  openPane: subscription<(id: string, mode: PaneMode, signal: AbortSignal) => string>([
    text,
    z.enum(PANE_MODES),
    signal,
  ]),
  paneFrames: action<(streamId: string) => { frames: PaneFrame[]; ended: string | undefined }>([text]),
  paneInput: action<(streamId: string, input: PaneInput) => void>([text, paneInput]),
}

export type AgentsApi = ApiOf<typeof AGENT_CALLS>
