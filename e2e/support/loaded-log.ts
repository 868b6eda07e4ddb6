import assert from 'node:assert/strict'

/** DSH checks the whole log before it gives any page of it. */
export function page(dsh, sessionId, throughSeq = 0) {
  return dsh.result('session/page', { address: { kind: 'session', sessionId }, throughSeq, maxMessages: 1000 })
}

export function conversationOf(events) {
  return events.filter(({ type }) => /^tool\/|\/message$/.test(type)).map(({ type, seq, data }) => [type, seq, data])
}

/** What DSH reads in a session's log, as far as `rows` go. */
export async function conversationIn(dsh, sessionId, rows) {
  const { value, error } = await page(dsh, sessionId, rows.at(-1).seq)
  assert.deepEqual([sessionId, error], [sessionId, undefined])
  return conversationOf(value.records.map(({ event }) => event))
}
