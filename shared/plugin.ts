import type { Problem } from './errors.ts'
import type { DiffLine } from './session.ts'

export type PluginAction = 'install' | 'remove'

export interface PluginStatus {
  home: string
  installed: boolean
  /** Whether the installed copy is this version's. */
  current: boolean
  /** Whether a running DSH has it, and its engine runs. */
  loaded: boolean
  /** Each DSH of which that is true. */
  pids: number[]
  /** What a running DSH has found wrong. */
  problems: Problem[]
  /** The package, for DSH's desktop app. */
  folder: string
  patchFile: string
}

/** What an action would do to DSH's patch file. */
export interface PatchChange {
  path: string
  /** Empty if the file stays as it is. */
  lines: DiffLine[]
}

/** The services of DSH that are used, and what for. Later versions call `apiProxy` `sessionController`. */
export const SERVICES = {
  tools: 'all tools',
  sessionQuery: 'sessions_list, sessions_read, sessions_send',
  apiProxy: 'sessions_send, herdr wake-ups',
  sandboxPolicy: 'sessions_send, herdr_spawn_agent',
  approval: 'herdr_spawn_agent',
}
export type Service = keyof typeof SERVICES
