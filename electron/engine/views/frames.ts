import type { Frame } from '#shared/session.ts'
import { parseJson, string } from '../json.ts'

/** DSH logs every sender as the user, so this app tells the model in the text itself where a message is from. */

export const RELAY_OPENING = 'Cross-session message from another session of this harness.'
export const SIDE_OPENING = 'Side conversation boundary.'

const RELAY = /^\nfrom-session: (\S+)(?: \((".*")\))?\ndelivery: \w+\n--- message begins ---\n/
const RELAY_END = '\n--- message ends ---'

/** A message as its sender wrote it, and what the frame around it said. */
export function unframed(text: string): { text: string; frame?: Frame } {
  // The note has no blank line: what it quotes has a `>` on every line.
  if (text.startsWith(SIDE_OPENING) && text.includes('\n\n'))
    return { text: text.slice(text.indexOf('\n\n') + 2), frame: { kind: 'side' } }
  const relay =
    text.startsWith(RELAY_OPENING) && text.endsWith(RELAY_END) && RELAY.exec(text.slice(RELAY_OPENING.length))
  if (!relay) return { text }
  const [head, sessionId, title = ''] = relay
  return {
    text: text.slice(RELAY_OPENING.length + head.length, -RELAY_END.length),
    frame: { kind: 'relay', sessionId: sessionId!, title: string(parseJson(title)) },
  }
}
