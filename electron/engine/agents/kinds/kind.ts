import type { Obstacle } from '#shared/agents.ts'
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

/** Something that `doctor` looks for: a program that answers `--version`, or a file. */
export type KindCheck = { id: Check['id']; ifMissing: Reason } & ({ program: string } | { file: () => string })

/** What an agent's screen shows. */
export interface Screen {
  /** Only an empty editor is typed into. */
  editor: 'empty' | Obstacle
  isWorking: boolean
  /** How each message begins that it has taken, and keeps for its next step. */
  queued: string[]
}

/** All that differs from one kind of agent to another. */
export interface AgentKind {
  /** What herdr reports it as. */
  name: string
  /** Absent if we do not know how to choose its model. */
  modelArguments?: (choice: ModelChoice) => string[]
  /** Absent if we do not know how to reopen its conversation. */
  resumeArguments?: (session: AgentSession) => string[]
  /** herdr sees no draft or picker, and not every dialog. Without this, each prompt needs the user's go-ahead. */
  readScreen?: (text: string) => Screen
  interruptKeys: string[]
  /** For an agent that, when it is interrupted, puts the messages that it had queued back into its editor. */
  clearKeys?: string[]
  logFormat: Format
  /** Where the session's transcript is, or will be, on the agent's machine. */
  locateTranscript: (session: AgentSession, machine: Machine) => Promise<string | undefined>
  checks: KindCheck[]
}

/** herdr reports a path only for pi and its fork, and for every other kind an id, which does not say where to look. */
export const DEFAULT_KIND: Omit<AgentKind, 'name'> = {
  interruptKeys: ['esc'],
  logFormat: PI_FORMAT,
  locateTranscript: ({ kind, value }) => Promise.resolve(kind === 'path' ? value : undefined),
  checks: [],
}
