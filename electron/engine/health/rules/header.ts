import { posix, win32 } from 'node:path'
import { ANY, COUNT, exact, FLAG, leaf, oneOf, TEXT, type Shape } from './shape.ts'

/** A log may come from another system than this one. */
export function isAbsolute(path: unknown): path is string {
  return typeof path === 'string' && (posix.isAbsolute(path) || win32.isAbsolute(path))
}

const REQUIRED = { type: ANY, version: ANY, id: TEXT, createdAt: COUNT, delegationDepth: COUNT }
const OPTIONAL = { cwd: leaf(isAbsolute), parentSession: TEXT, origin: oneOf('subagent'), agentPreset: TEXT }
const EARLY = exact(REQUIRED, { ...OPTIONAL, seedLength: COUNT })
const LATE = exact({ ...REQUIRED, isSeeded: FLAG }, OPTIONAL)

/** Either of these in a header keeps DSH from listing any session. */
export const RETIRED = ['sandboxMode', 'approvalPolicy']

export function headerOf(version: number): Shape {
  return version < 2 ? EARLY : LATE
}
