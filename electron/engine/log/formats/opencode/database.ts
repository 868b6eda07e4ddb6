import type { DatabaseSync } from 'node:sqlite'
import { fields, number, parseJson, string, type Json } from '../../../json.ts'
import type { Database } from '../format.ts'
import { recordsOf } from './lines.ts'

/** The same file holds the user's credentials. These queries, of three tables, are all that is ever asked of it. */

const SESSION = 'SELECT id, parent_id, directory, title, version, time_created FROM session WHERE id = ?'
const MESSAGES = 'SELECT id, data FROM message WHERE session_id = ? ORDER BY id'
const PARTS = 'SELECT id, data FROM part WHERE message_id = ? ORDER BY id'

/** Only the latest messages and their parts change, and looking at every row would take long in a large database. */
const LATEST = 'SELECT id FROM message WHERE session_id = s.id ORDER BY time_created DESC LIMIT 8'
const STATES = `SELECT s.id, s.parent_id, s.directory, s.title, s.time_updated AS updated,
    (SELECT count(*) FROM message WHERE session_id = s.id) AS messages,
    (SELECT count(*) FROM part WHERE session_id = s.id) AS parts,
    (SELECT max(time_updated) FROM message WHERE id IN (${LATEST})) AS message,
    (SELECT max(time_updated) FROM part WHERE message_id IN (${LATEST})) AS part
  FROM session s`

function withId({ id, data }: Json): Json {
  return { ...fields(parseJson(string(data) ?? '')), id }
}

/** A session in the shape of its export. A message's parts are read when they are reached. */
function exportOf(db: DatabaseSync, sessionId: string): Json | undefined {
  const session = db.prepare(SESSION).get(sessionId)
  if (!session) return undefined
  const { parent_id: parentID, time_created: created, ...info } = session
  const parts = db.prepare(PARTS)
  const messages = db
    .prepare(MESSAGES)
    .all(sessionId)
    .map((row) => ({
      info: withId(row),
      get parts() {
        return parts.all(row.id!).map(withId)
      },
    }))
  return { info: { ...info, parentID: parentID ?? undefined, time: { created } }, messages }
}

export const DATABASE: Database = {
  name: /^opencode(?:-[\w.-]+)?\.db$/,
  sessionsIn: (db, sessionId) =>
    (sessionId === undefined ? db.prepare(STATES).all() : db.prepare(`${STATES} WHERE s.id = ?`).all(sessionId)).map(
      (row) => ({
        id: String(row.id),
        parentId: string(row.parent_id),
        cwd: string(row.directory),
        stamp: JSON.stringify(Object.values(row)),
        modifiedMs: Math.max(...[row.updated, row.message, row.part].map((time) => number(time) ?? 0)),
      }),
    ),
  recordsOf(db, sessionId) {
    const document = exportOf(db, sessionId)
    return document && recordsOf(document)
  },
}
