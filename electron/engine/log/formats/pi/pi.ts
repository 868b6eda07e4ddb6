import type { Format } from '../format.ts'
import { readEvents, readHeader } from './entries.ts'
import { TOOLS } from './tools.ts'

/** pi names a file by its start and its id, but lists any in its own folder. */
const GIVEN_NAME = /^\d{4}-\d\d-\d\dT[\d-]+Z_.+\.jsonl$/
const ANY_NAME = /^[^.].*\.jsonl$/

export const PI: Format = {
  name: 'pi',
  allows: { check: false, repair: false, modelView: false },
  readHeader,
  readEvents,
  label: () => 'pi',
  tools: TOOLS,
  transcripts: {
    ownFolder: (env) => env.PI_CODING_AGENT_SESSION_DIR || `${env.PI_CODING_AGENT_DIR || '~/.pi/agent'}/sessions`,
    among: (names, isOwnFolder) => names.filter((name) => (isOwnFolder ? ANY_NAME : GIVEN_NAME).test(name)),
  },
}
