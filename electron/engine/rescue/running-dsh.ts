import { toProblem } from '#shared/errors.ts'
import type { Afterwards } from '#shared/health.ts'
import type { Dsh } from '#shared/verdict.ts'
import { fields, integer } from '../json.ts'
import { findSession } from '../library/discovery.ts'
import { folderNameOf } from '../log/formats/dsh/file-names.ts'
import type { Connection } from '../messaging/connection.ts'
import type { Host } from '../messaging/host.ts'
import type { SessionRow } from '../messaging/protocol.ts'
import { until } from '../until.ts'
import { Wire } from '../messaging/wire.ts'

/** What answers at the address of the user's DSH. */
export interface Running {
  origin: string
  /** Undefined if it shows no more than that it is there. */
  dsh: Dsh | undefined
  /** Whether it works on the home in question. Undefined if it lists no session to tell by. */
  servesHome: boolean | undefined
  /** The folder names of the sessions that it has loaded. Undefined if it does not say. */
  loaded: Set<string> | undefined
}

const PROBE_TIMEOUT_MS = 5000
const ANNOUNCEMENTS_MS = 3000
/** Sessions whose logs are looked for, to tell whether DSH works on a home. */
const HOME_SAMPLE = 20

function servesHome(host: Host, root: string | undefined): boolean | undefined {
  const prompted = host.rows().filter(({ blank }) => !blank)
  if (prompted.length === 0) return undefined
  return root !== undefined && prompted.slice(0, HOME_SAMPLE).some(({ sessionId }) => findSession([root], sessionId))
}

/** What the connection knows already. `root` is the `sessions` folder in question. */
export function runningAt({ host, link }: Connection, root: string | undefined): Running | undefined {
  const { origin, problem } = link
  if (!host) {
    // Only a DSH of the slash protocol has a sign-in.
    const isSignedOut = problem?.reason === 'dsh-signed-out'
    return isSignedOut ? { origin, dsh: 'current', servesHome: undefined, loaded: undefined } : undefined
  }
  const says = !host.isStalled && (host.others === 'cold' || host.rows().length === 0)
  return {
    origin,
    dsh: host.protocol.name === 'dotted' ? 'old' : 'current',
    servesHome: servesHome(host, root),
    loaded: says ? new Set(Object.keys(host.presences()).map(folderNameOf)) : undefined,
  }
}

/** The same, as it is at this moment. It also finds a DSH that answers, but to which no link can be made. */
export async function askRunning(connection: Connection, root: string | undefined): Promise<Running | undefined> {
  const known = runningAt(connection, root)
  if (known?.dsh === 'current' && connection.host) return known
  const { origin } = connection.link
  const silent = (dsh?: Dsh): Running => ({ origin, dsh, servesHome: known?.servesHome, loaded: undefined })
  const reply = await new Wire(origin).probe(PROBE_TIMEOUT_MS).catch(toProblem)
  if ('reason' in reply) return reply.reason === 'dsh-stalled' ? silent() : undefined
  if (reply.status === 401) return silent('current')
  if (reply.status === 403 || reply.status === 503) return silent()
  const { type, result } = fields(reply.json)
  if (type !== 'server-response') return undefined

  // 0.1.0 announces its loaded sessions one by one, and only its count of them shows that all have been heard.
  const count = integer(fields(fields(result).value).attachedSessions) ?? Infinity
  const hasSaidAll = (): boolean => Object.keys(connection.host?.presences() ?? {}).length >= count
  if (connection.host) await until(hasSaidAll, ANNOUNCEMENTS_MS)
  return connection.host && hasSaidAll() ? runningAt(connection, root) : silent('old')
}

/** DSH wants a subagent's mode in its address, and lists none for a log that it has never read. */
function peek({ protocol }: Host, row: SessionRow): Promise<unknown> {
  return protocol.peek(row).catch((error: unknown) => {
    if (row.origin !== 'subagent' || row.projections) throw error
    const oneShot = { ...row, projections: { values: { subagent: { mode: 'one-shot' } } } }
    return protocol.peek(oneShot).catch(() => Promise.reject(error as Error))
  })
}

/**
 * Asks DSH what it makes of its folder after some swaps. The function that it returns asks about one session, by the
 * name of its folder, and loads none.
 */
export async function askAfterwards(
  connection: Connection,
  root: string | undefined,
): Promise<(folderName: string | undefined) => Promise<Afterwards>> {
  const always = (afterwards: Afterwards) => () => Promise.resolve(afterwards)
  if (!connection.host) await connection.connect()
  const { host, link } = connection
  const problem = host ? await host.refresh().then(() => undefined, toProblem) : link.problem
  // A DSH that started beside a misplaced file refuses every call until it is started again.
  if (problem?.reason === 'rejected') return always({ state: 'restart', detail: problem.detail })
  if (!host || problem || servesHome(host, root) === false) return always({ state: 'unasked' })

  const rows = new Map(host.rows().map((row) => [folderNameOf(row.sessionId), row]))
  return async (folderName) => {
    if (folderName === undefined) return { state: 'serves' }
    const row = rows.get(folderName)
    if (!row) return { state: 'restart' }
    const refusal = await peek(host, row).then(() => undefined, toProblem)
    if (!refusal) return { state: 'opens' }
    return refusal.code.startsWith('DSH_') ? { state: 'unasked' } : { state: 'refused', detail: refusal.detail }
  }
}
