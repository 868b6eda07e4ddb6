import type { TurnEnding } from './rows.ts'

/** What goes with the text of a message: its images, the commands that it may be, the model and permissions it meets. */

/** DSH takes as many and as large. The total is lower than its own, since a prompt is one request held in memory. */
export const IMAGE_LIMITS = { count: 20, eachMb: 20, totalMb: 50 }
export const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/webp', 'image/gif']
export const MB = 1024 * 1024

/** An image of a draft or a message, without its bytes. */
export interface Attached {
  id: string
  name: string
  bytes: number
}

export interface Command {
  name: string
  description: string
  /** What may follow its name. Absent for a command that takes nothing. */
  hint?: string
  takesImages?: boolean
}

/** Without `isConfirmed`, DSH's reply was lost, and the line is kept until the log shows that it ran. */
export interface CommandOutcome {
  isConfirmed: boolean
  text?: string
}

/** The command that a text reads as, whether or not DSH has it. A path such as `/etc/hosts` is none. */
export function commandIn(text: string): { name: string; rest: string } | undefined {
  const [line, name] = /^\s*\/([a-z][\w-]*)(?=\s|$)/i.exec(text) ?? []
  return name === undefined ? undefined : { name, rest: text.slice(line!.length).trim() }
}

export interface ModelChoice {
  provider: string
  model: string
  effort?: string
}

export interface Model extends Omit<ModelChoice, 'effort'> {
  name: string
  providerName: string
  efforts: { id: string; name: string; description?: string }[]
  defaultEffort?: string
}

/** How a session works. What is left out stays as DSH has it. */
export interface Setup {
  model?: ModelChoice
  /** The name of one of DSH's presets. */
  permission?: string
}

/** What DSH offers, and what it gives a new session. */
export interface Choices {
  models: Model[]
  permissions: string[]
  usual: Setup
}

export interface Controls extends Setup {
  context?: { usedTokens: number; windowTokens: number }
  /** A side thread's permissions cannot be changed. */
  isSideThread: boolean
}

/** The first message of a session, and how that session is to work. */
export interface Opening {
  text: string
  setup: Setup
  /** The user has said that it is no command. */
  asText?: boolean
}

/** A prompt that is being edited. */
export interface Edit {
  /** Which of the prompts that the user typed, counted from 0. */
  index: number
  isFirst: boolean
  /** How its session works now. */
  setup: Setup
}

/** From the narrowest to the widest. DSH's own presets have the same names. */
export const SANDBOXES = ['read-only', 'workspace-write', 'danger-full-access']

/** A preset that the user has defined may allow anything. */
export function widens(from: string | undefined, to: string): boolean {
  if (to === from || to === SANDBOXES[0]) return false
  return !SANDBOXES.includes(to) || SANDBOXES.indexOf(to) > SANDBOXES.indexOf(from ?? '')
}

/** Whether a turn stopped short, and not because the user said so. One with no end has failed if nothing runs it. */
export function hasFailed(ending: TurnEnding | undefined): boolean {
  return ending !== 'completed' && ending !== 'aborted' && ending !== 'forked'
}
