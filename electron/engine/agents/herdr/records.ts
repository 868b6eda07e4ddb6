import { z } from 'zod'

/** The parts of herdr's records that are used. An empty field may be null or left out. */
const maybe = <T>(schema: z.ZodType<T>): z.ZodType<T | undefined> =>
  schema.nullish().transform((value) => value ?? undefined)

const PANE = z.object({
  pane_id: z.string(),
  terminal_id: z.string(),
  workspace_id: z.string(),
  tab_id: z.string(),
  cwd: maybe(z.string()).optional(),
  scroll: maybe(z.object({ viewport_rows: z.number() })).optional(),
})

/** An agent's own conversation. For most kinds herdr knows only an id. */
const SESSION = z.object({ kind: z.enum(['path', 'id']).catch('id'), value: z.string() })

const AGENT = PANE.extend({
  /** Its kind. */
  agent: maybe(z.string()).optional(),
  name: maybe(z.string()).optional(),
  agent_status: z.enum(['idle', 'done', 'working', 'blocked', 'unknown']).catch('unknown'),
  state_change_seq: z.number().default(0),
  launch_pending: maybe(z.boolean()).optional(),
  interactive_ready: maybe(z.boolean()).optional(),
  agent_session: maybe(SESSION).optional(),
})

const LAYOUT = z.object({
  panes: z.array(z.object({ pane_id: z.string(), rect: z.object({ width: z.number(), height: z.number() }) })),
})

const SNAPSHOT = z.object({
  version: z.string(),
  workspaces: z.array(z.object({ workspace_id: z.string(), label: z.string() })),
  tabs: z.array(z.object({ tab_id: z.string(), label: z.string() })),
  panes: z.array(PANE),
  agents: z.array(AGENT),
  layouts: maybe(z.array(LAYOUT)).optional(),
})

export type Pane = z.infer<typeof PANE>
export type AgentSession = z.infer<typeof SESSION>
export type Agent = z.infer<typeof AGENT>
export type Snapshot = z.infer<typeof SNAPSHOT>

export const REPLIES = {
  snapshot: z.object({ snapshot: SNAPSHOT }).transform(({ snapshot }) => snapshot),
  rootPane: z.object({ root_pane: PANE }).transform((reply) => reply.root_pane),
  pane: z.object({ pane: PANE }).transform(({ pane }) => pane),
  agent: z.object({ agent: AGENT }).transform(({ agent }) => agent),
  /** The command line prints the bare text. */
  text: z.union([z.string(), z.object({ read: z.object({ text: z.string() }) }).transform(({ read }) => read.text)]),
  shellPid: z
    .object({ process_info: z.object({ shell_pid: maybe(z.number()).optional() }) })
    .transform((reply) => reply.process_info.shell_pid),
  anything: z.unknown(),
}

/** `done` is only `idle` that nobody has looked at. */
export function isReady({ agent_status: status }: Agent): boolean {
  return status === 'idle' || status === 'done'
}

export function isSameSession(a: AgentSession, b: AgentSession | undefined): boolean {
  return a.value === b?.value
}

export function isAtLeast(version: string, least: string): boolean {
  return (/\d+\.\d+\.\d+/.exec(version)?.[0] ?? '0').localeCompare(least, 'en', { numeric: true }) >= 0
}
