/** The parts of DSH's plugin interface that are used. */

export interface Context {
  get<Name extends keyof Services>(name: Name): Services[Name] | undefined
  inject(services: string[], whenPresent: (context: Context) => void): unknown
  effect(start: () => () => void): unknown
}

interface Header {
  id: string
  createdAt: number
  cwd?: string
  agentPreset?: string
  parentSession?: string
  origin?: string
}

interface Agent {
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
  sandboxPolicy: { resolve(request: { session?: Agent['session'] }): { mode: string } }
  approval: {
    request(request: {
      agent: Agent
      toolName: string
      callId: string
      reason: string
      signal: AbortSignal
    }): Promise<string>
  }
  webServer: { port: number }
  /** DSH 0.1.0 and 0.1.1. */
  apiProxy: { sessions: { list: Proxied<Listing>; prompt: Proxied<unknown> } }
  /** These two are from DSH 0.1.5 on. */
  sessionController: {
    list(request: object, signal: AbortSignal): Promise<Listing>
    prompt(request: object, signal: AbortSignal): Promise<unknown>
  }
  connection: { authenticatedUrl?(base: string): string }
}
