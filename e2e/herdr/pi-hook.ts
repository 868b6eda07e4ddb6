import { once } from 'node:events'
import { connect } from 'node:net'

/** The pi extension that the double installs. Like herdr's own, it reports pi's transcript and state. */
export default function reportToHerdr(pi) {
  let [seq, path, state, reporting] = [Date.now() * 1000, undefined, 'idle', Promise.resolve()]

  function report(shown = state) {
    const params = {
      pane_id: process.env.HERDR_PANE_ID,
      source: 'herdr:pi',
      agent: 'pi',
      state: shown,
      seq: ++seq,
      agent_session_path: path,
    }
    reporting = reporting.then(() => {
      const socket = connect(process.env.HERDR_SOCKET_PATH).resume()
      socket.write(`${JSON.stringify({ id: 'pi', method: 'pane.report_agent', params })}\n`)
      return once(socket, 'close').catch(() => {})
    })
  }

  for (const [event, next] of Object.entries({
    session_start: 'idle',
    agent_start: 'working',
    agent_settled: 'idle',
  })) {
    pi.on(event, (_event, context) => {
      path = context.sessionManager.getSessionFile()
      report((state = next))
    })
  }
  pi.events.on('herdr:blocked', ({ active }) => report(active ? 'blocked' : state))
}
