import { once } from 'node:events'
import { connect } from 'node:net'

/** The pi extension that the double installs. Like herdr's own, it reports pi's transcript and state. */
export default function reportToHerdr(pi) {
  let [seq, path, state, reporting] = [Date.now() * 1000, undefined, 'idle', Promise.resolve()]

  function send(method, more) {
    const from = { pane_id: process.env.HERDR_PANE_ID, source: 'herdr:pi', agent: 'pi' }
    const params = { ...from, seq: ++seq, agent_session_path: path, ...more }
    reporting = reporting.then(() => {
      const socket = connect(process.env.HERDR_SOCKET_PATH).resume()
      socket.write(`${JSON.stringify({ id: 'pi', method, params })}\n`)
      return once(socket, 'close').catch(() => {})
    })
  }

  const report = (shown) => send('pane.report_agent', { state: shown })

  function begin(context, next, source) {
    path = context.sessionManager.getSessionFile()
    send('pane.report_agent_session', { session_start_source: source })
    report((state = next))
  }

  pi.on('session_start', ({ reason }, context) => begin(context, 'idle', reason))
  pi.on('agent_start', (_event, context) => begin(context, 'working'))
  pi.on('agent_settled', () => report((state = 'idle')))
  pi.events.on('herdr:blocked', ({ active }) => report(active ? 'blocked' : state))
}
