/** The parts of DSH's plugin interface that are used. */

export interface Context {
  get<Name extends keyof Services>(name: Name): Services[Name] | undefined
  inject(services: string[], whenPresent: (context: Context) => void): unknown
  effect(start: () => () => void): unknown
  /** From DSH 0.2.2 on, this event gathers the addresses at which a person can come in. */
  emit(server: Services['webServer'], event: 'webserver/entry-url', origin: string, entries: EntryUrl[]): void
}

export interface EntryUrl {
  url: string
  /** Where `url` is only for printing, the token is in this one. */
  openUrl?: string
}

interface Header {
  id: string
  createdAt: number
  cwd?: string
  agentPreset?: string
  parentSession?: string
  origin?: string
}

export interface Agent {
  id: string
  session: { header: Header }
}

export interface Execution {
  agent?: Agent
  callId: string
  name: string
  signal: AbortSignal
}

export interface Listing {
  items: { sessionId: string; projections?: { values?: { title?: unknown } } }[]
}

type Proxied<T> = (request: { rpcId: string; payload: object }) => Promise<{
  result: { value?: T; error?: { code: string; message: string } }
}>

export interface Services {
  loader: { await(): Promise<void> }
  tools: { register(definition: object): () => void }
  agents: { get(sessionId: string): Agent | undefined }
  sessionQuery: { listSessions(): Promise<{ header: Header; live: boolean }[]> }
  sandboxPolicy: { resolve(request: { session?: Agent['session'] }): { mode: string; workspaceRoot?: string } }
  /** From DSH 0.2.1 on. */
  workingDirectory: { get(session: Agent['session']): string }
  workspaceRegistry: { archivedSessionIds?: readonly string[] }
  approval: {
    request(request: {
      agent: Agent
      toolName: string
      callId: string
      reason: string
      signal: AbortSignal
    }): Promise<string>
  }
  webServer: { port: number; getOrigin?(): string }
  /** DSH 0.1.0 and 0.1.1. */
  apiProxy: { sessions: { list: Proxied<Listing>; prompt: Proxied<unknown> } }
  /** From DSH 0.1.5 on. */
  sessionController: {
    list(request: object, signal: AbortSignal): Promise<Listing>
    prompt(request: object, signal: AbortSignal): Promise<unknown>
  }
  /** It gives out the token from DSH 0.1.5 until 0.2.2, which no longer has it. */
  connection: { authenticatedUrl?(base: string): string }
}
