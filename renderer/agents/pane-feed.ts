import type { Terminal } from '@xterm/xterm'
import type { PaneFrame, PaneInput, PaneMode } from '#shared/agents.ts'
import { api } from '../engine/api.ts'

/** The pause between two fetches of frames. Typing needs a prompt echo, and watching does not. */
const PAUSE_MS = { observe: 100, control: 10 }

function draw(screen: Terminal, { width, height, bytes }: PaneFrame): Promise<void> {
  screen.resize(width, height)
  return new Promise((resolve) => screen.write(Uint8Array.fromBase64(bytes), resolve))
}

/** One stream of a pane. It asks for more only when the last frames are drawn, so a flood waits in herdr. */
export class PaneFeed {
  readonly #id: Promise<string>
  readonly #pauseMs: number
  #sending: Promise<unknown> = Promise.resolve()
  #isClosed = false
  readonly #stop = new AbortController()

  constructor(agentId: string, mode: PaneMode) {
    this.#id = api.openPane(agentId, mode, this.#stop.signal)
    this.#pauseMs = PAUSE_MS[mode === 'observe' ? mode : 'control']
  }

  /** Resolves to why the stream ended, or to undefined once it has been closed from here. */
  async play(screen: Terminal, onDrawn: () => void): Promise<string | undefined> {
    const id = await this.#id
    while (!this.#isClosed) {
      const { frames, ended } = await api.paneFrames(id)
      for (const frame of frames) if (!this.#isClosed) await draw(screen, frame)
      if (frames.length > 0 && !this.#isClosed) onDrawn()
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
