import { resolve } from 'node:path'
import type { Settings } from '#shared/settings.ts'
import { expandTilde } from '../places.ts'

export type KeptName = 'artifactsRoot' | 'worktreesRoot' | 'stateFile' | 'auditFile'

/** Where the settings say that something of the tasks is kept. */
export function keptPath(settings: Settings, name: KeptName): string {
  return resolve(expandTilde(settings.homeDir), expandTilde(settings[name]))
}
