import { placesFrom } from '../engine/places.ts'
import { connect } from '../engine/threads/channel.ts'
import type { Dsh, ToolEngine } from '../engine/tools/contract.ts'
import { serveTools } from '../engine/tools/tools-service.ts'

/** The child process of the plugin. */

const [data, build] = process.argv.slice(2) as [string, string]
delete process.env.ELECTRON_RUN_AS_NODE

const port = {
  // Without a callback, a write just as DSH ends would throw.
  postMessage: (message: unknown) => process.send!(message, () => {}),
  on: (event: 'message', listener: (message: unknown) => void) => process.on(event, listener),
}
const engine: Partial<Record<keyof ToolEngine, unknown>> = {}
const { remote: dsh } = connect<Dsh>(port, engine)
Object.assign(engine, serveTools({ ...placesFrom(process.env), data }, build, dsh))

process.on('disconnect', () => process.exit())
// Ctrl+C in DSH's terminal reaches this process too. It leaves when DSH has.
process.on('SIGINT', () => {})
