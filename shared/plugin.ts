import type { DiffLine } from './session.ts'

export type PluginAction = 'install' | 'remove'

export interface PluginStatus {
  installed: boolean
  /** Whether the installed copy is this version's. */
  current: boolean
  /** Whether a running DSH has it. */
  loaded: boolean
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

export interface PluginApi {
  pluginStatus(): PluginStatus
  pluginChange(action: PluginAction): PatchChange
  changePlugin(action: PluginAction): void
}
