import type { SendMode } from '#shared/messaging.ts'

/** What passes between the plugin inside DSH and the engine in its worker thread. */

export interface ToolOffer {
  name: string
  description: string
  /** JSON Schema. */
  parameters: object
}

/** The session that is calling, as DSH vouches for it. */
export interface Caller {
  sessionId: string
  callId: string
  /** The root of its sandbox, by which permissions are judged. */
  workspace: string | undefined
  /** Where it works now, from which relative paths start. It can move out of its workspace, and gains nothing by that. */
  directory: string | undefined
  /** DSH's sandbox mode. Undefined if DSH cannot say, which counts as the least. */
  sandbox: string | undefined
}

export interface ListedSession {
  id: string
  live: boolean
  createdAt: number
  cwd?: string
  preset?: string
  parentId?: string
  origin?: string
  isArchived: boolean
  /** From DSH's cache, which does not have every session. */
  title?: string
}

export interface Dsh {
  /** Registers these tools in place of the last ones. */
  offer(tools: ToolOffer[]): void
  /** Leaves word for the app that the engine runs, and with `shareAddress` how to sign in to DSH. */
  report(shareAddress: boolean): void
  sessions(withTitles: boolean): ListedSession[]
  /** Of a loaded session. For any other, the mode that it has unless its log says otherwise. */
  sandboxOf(sessionId: string): string
  /** Resolves to DSH's refusal, if there is one. */
  prompt(id: string, sessionId: string, mode: SendMode, text: string): { code: string; message: string } | undefined
  /** Asks the user about a call that is under way, and resolves to DSH's word for the answer. */
  approve(callNumber: number, reason: string): string
}

export interface ToolEngine {
  call(callNumber: number, tool: string, args: unknown, caller: Caller): { value: unknown } | { error: string }
  cancel(callNumber: number): void
}
