import { once } from 'node:events'
import { MessageChannel } from 'node:worker_threads'
import { expect, onTestFinished, test } from 'vitest'
import { connect } from './channel.ts'

function pair(service) {
  const { port1, port2 } = new MessageChannel()
  onTestFinished(() => port1.close())
  return { served: connect(port1, service), remote: connect(port2, {}).remote }
}

test('a signal reaches the far end of two channels, also after its call has returned', async () => {
  let heard
  const far = pair({ subscribe: (_key, signal) => (heard = signal).aborted })
  const near = pair({ subscribe: (...args) => far.remote.subscribe(...args) })
  const stop = new AbortController()
  expect(await near.remote.subscribe('a', stop.signal)).toBe(false)
  stop.abort()
  await once(heard, 'abort')
  expect(await near.remote.subscribe('a', stop.signal)).toBe(true)
})

test('what a caller kept going ends when the caller is gone', async () => {
  let heard
  const { served, remote } = pair({ subscribe: (signal) => void (heard = signal) })
  await remote.subscribe(new AbortController().signal)
  served.close()
  expect(heard.aborted).toBe(true)
})
