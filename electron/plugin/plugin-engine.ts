import { parentPort, workerData } from 'node:worker_threads'
import { placesFrom } from '../engine/places.ts'
import { markWhereUnreadBegins } from '../engine/read-marks.ts'
import { connect } from '../engine/threads/channel.ts'
import type { Dsh, ToolEngine } from '../engine/tools/contract.ts'
import { serveTools } from '../engine/tools/tools-service.ts'

/** The plugin's worker thread. It cannot be a process: DSH's single-file program has no Node to start one with. */

const { data } = workerData as { data: string }
// DSH's desktop app sets this, and the programs that we start must not get it. The thread's environment is a copy.
delete process.env.ELECTRON_RUN_AS_NODE

markWhereUnreadBegins(data)

// A DSH has one home, and without DSH_HOME it is the first.
const homes = placesFrom(process.env).homes.slice(0, 1)
const engine: Partial<Record<keyof ToolEngine, unknown>> = {}
const { remote: dsh } = connect<Dsh>(parentPort!, engine)
Object.assign(engine, serveTools({ homes, data }, dsh))
