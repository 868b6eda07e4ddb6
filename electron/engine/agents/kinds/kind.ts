import type { Obstacle, ThinkingLevel } from '#shared/agents.ts'
import type { Reason } from '#shared/errors.ts'
import type { Check } from '#shared/messaging.ts'
import type { Format } from '../../log/formats/format.ts'
import { PI as PI_FORMAT } from '../../log/formats/pi/pi.ts'
import type { AgentSession } from '../herdr/records.ts'
import type { Machine } from '../machine.ts'

export interface ModelChoice {
  model?: string
  thinking?: string
}

export interface Models {
  /** The efforts that it takes. */
  levels: readonly ThinkingLevel[]
  /** It names a model as `provider/model`. */
  needsProvider?: boolean
  /** The aliases and the usual model in the settings name its providers, and mean nothing to another kind. */
  hasAliases?: boolean
  arguments: (choice: ModelChoice) => string[]
}

/** Something that `doctor` looks for: a file, or a command that succeeds. Only a version's output is shown. */
export type KindCheck = { id: Check['id']; ifMissing: Reason } & (
  | { program: string; signedIn?: string[] }
  | { file: () => string }
)

/** What an agent's screen shows. */
export interface Screen {
  /** Only an empty editor is typed into. */
  editor: 'empty' | Obstacle
  isWorking: boolean
  /** How each message begins that it has taken, and keeps for its next step. */
  queued: string[]
  /** It has yet to draw anything, although herdr calls it ready. */
  isLoading?: boolean
  /** In spite of its dialog, Enter sends the text in its editor. */
  enterSends?: boolean
  /** The choice that Enter would take, where only its colour shows that. */
  marked?: string
  /** What to type to end the commands that are still running after its turn. */
  stopCommand?: string
}

/** All that differs from one kind of agent to another. */
export interface AgentKind {
  /** What herdr reports it as. */
  name: string
  /** Never its first prompt: herdr takes no line break in an argument, and disowns an agent that starts at work. */
  startArguments: string[]
  /** Absent if we do not know how to choose its model. */
  models?: Models
  /** Absent if we do not know how to reopen its conversation. */
  resumeArguments?: (session: AgentSession) => string[]
  /** herdr sees no draft or picker, and not every dialog. Without this, each prompt needs the user's go-ahead. */
  readScreen?: (screen: string) => Screen
  screenFormat: 'text' | 'ansi'
  /** It may raise a notice while it is idle, so Enter always waits for one more look. */
  raisesNotices?: boolean
  /** Pressed one at a time. */
  interruptKeys: string[]
  /** For an agent that, when it is interrupted, puts prompts back into its editor: which, and how to clear them. */
  takesBack?: { prompts: 'queued' | 'unanswered'; clearKeys: string[] }
  /** Its commands may go on after its pane has closed, for a moment or in a daemon, so it is stopped first. */
  mayOutlivePane?: boolean
  /** Where it says how its work went. A file of ours is outside its workspace, so some agents must ask to write it. */
  reportsIn: 'files' | 'answer'
  logFormat: Format
  /** Where the session's transcript is, or will be, on the agent's machine. */
  locateTranscript: (session: AgentSession, machine: Machine) => Promise<string | undefined>
  /** For a transcript that is no file: its lines as they are now. */
  makeTranscript?: (
    session: AgentSession,
    machine: Machine,
  ) => Promise<{ text: Buffer; modifiedMs: number } | undefined>
  /** The sessions written since a time on that machine. herdr reports an id only with a hook that the user installs. */
  sessionsSince?: (sinceMs: number, cwd: string, machine: Machine) => Promise<AgentSession[]>
  checks: KindCheck[]
}

/** herdr reports a path only for pi and its fork, and for every other kind an id, which does not say where to look. */
export const DEFAULT_KIND: Omit<AgentKind, 'name'> = {
  startArguments: [],
  screenFormat: 'text',
  interruptKeys: ['esc'],
  reportsIn: 'files',
  logFormat: PI_FORMAT,
  locateTranscript: ({ kind, value }) => Promise.resolve(kind === 'path' ? value : undefined),
  checks: [],
}

/** For an agent with a sandbox or approvals of its own, which are left as the user has set them. */
export const GUARDED_KIND: Omit<AgentKind, 'name'> = {
  ...DEFAULT_KIND,
  screenFormat: 'ansi',
  raisesNotices: true,
  mayOutlivePane: true,
  reportsIn: 'answer',
}

export function option(flag: string, value: string | undefined): string[] {
  return value ? [flag, value] : []
}

/** `signedIn` are the arguments with which the program itself tells, by its exit status. */
export function programChecks(program: string, signedIn?: string[]): KindCheck[] {
  return [{ id: 'agent', program, signedIn, ifMissing: 'no-agent-program' }]
}
