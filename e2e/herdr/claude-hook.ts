import { connect } from 'node:net'
import { json } from 'node:stream/consumers'

/** The hook that the double installs in Claude Code. Like herdr's own, it reports the session's id, and no state. */
const { session_id: id, source } = await json(process.stdin)
const from = { pane_id: process.env.HERDR_PANE_ID, source: 'herdr:claude', agent: 'claude', seq: Date.now() }
const params = { ...from, agent_session_id: id, session_start_source: source }
connect(process.env.HERDR_SOCKET_PATH)
  .resume()
  .write(`${JSON.stringify({ id: 'claude', method: 'pane.report_agent_session', params })}\n`)
