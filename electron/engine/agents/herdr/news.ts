import type { Socket } from 'node:net'
import { dialSocket } from './transports.ts'

const SERVER_WIDE = [
  'pane.created',
  'pane.closed',
  'pane.exited',
  'pane.moved',
  'pane.agent_detected',
  'tab.closed',
  'workspace.closed',
]

/**
 * herdr's events, taken only as a reason to read its state again: they can be lost, and come in no useful order.
 * States are subscribed to pane by pane, and a subscription cannot be changed, so it is replaced.
 */
export class News {
  readonly #onNews: () => void
  #socket: Socket | undefined
  #subscribed = ''

  constructor(onNews: () => void) {
    this.#onNews = onNews
  }

  get isListening(): boolean {
    return this.#socket?.readyState === 'open'
  }

  listen(path: string | undefined, paneIds: string[]): void {
    const wanted = JSON.stringify([path, paneIds])
    if (wanted === this.#subscribed && this.#socket?.destroyed === false) return
    this.#socket?.removeAllListeners('close').destroy()
    this.#subscribed = wanted
    if (path === undefined) return
    const subscriptions = [
      ...SERVER_WIDE.map((type) => ({ type })),
      ...paneIds.map((paneId) => ({ type: 'pane.agent_status_changed', pane_id: paneId })),
    ]
    const socket = (this.#socket = dialSocket(path, 'events.subscribe', { subscriptions }))
    // The acknowledgement is news too: something may have changed just before it.
    socket
      .on('data', this.#onNews)
      .on('error', () => {})
      .on('close', () => socket.bytesRead > 0 && this.#onNews())
  }
}
