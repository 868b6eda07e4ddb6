import type { PaneFrame, PaneInput } from '#shared/agents.ts'
import { api } from '../engine/api.ts'

/** The pause between two fetches of frames. Typing needs a prompt echo, and watching does not. */
const PAUSE_MS = { observe: 100, control: 10 }

/** One stream of a pane. It asks for more only when the last frames are drawn, so a flood waits in herdr. */
export class PaneFeed {
  readonly #id: Promise<string>
  readonly #pauseMs: number
  #sending: Promise<unknown> = Promise.resolve()
  #isClosed = false
  readonly #stop = new AbortController()

  constructor(agentId: string, hasControl: boolean) {
    this.#id = api.openPane(agentId, hasControl, this.#stop.signal)
    this.#pauseMs = PAUSE_MS[hasControl ? 'control' : 'observe']
  }

  /** Resolves to why the stream ended, or to undefined once it has been closed from here. */
  async play(draw: (frame: PaneFrame) => Promise<void>): Promise<string | undefined> {
    const id = await this.#id
    while (!this.#isClosed) {
      const { frames, ended } = await api.paneFrames(id)
      for (const frame of frames) if (!this.#isClosed) await draw(frame)
      if (ended !== undefined && !this.#isClosed) return ended
      await new Promise((resolve) => setTimeout(resolve, this.#pauseMs))
    }
    return undefined
  }

  /** A paste takes another road to the pane than keys do, so each input waits for the one before. */
  send(input: PaneInput): Promise<unknown> {
    const next = async (): Promise<void> => api.paneInput(await this.#id, input)
    return (this.#sending = this.#sending.then(next, next))
  }

  close(): void {
    this.#isClosed = true
    const close = (): void => this.#stop.abort()
    this.#sending.then(close, close)
  }
}
