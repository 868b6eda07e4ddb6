import type { Format } from '../format.ts'
import { readEvents, readHeader, START_IN_NAME } from './entries.ts'
import { TOOLS } from './tools.ts'

export const PI: Format = {
  name: 'pi',
  allows: { check: false, repair: false, modelView: false },
  readHeader,
  readEvents,
  label: () => 'pi',
  tools: TOOLS,
  transcripts: {
    agent: 'pi',
    ownFolder: (env) => env.PI_CODING_AGENT_SESSION_DIR || `${env.PI_CODING_AGENT_DIR || '~/.pi/agent'}/sessions`,
    // In its own folder, pi lists a file whatever it is called.
    among: (names, isOwnFolder) =>
      names.filter((name) => /^[^.].*\.jsonl$/.test(name) && (isOwnFolder || START_IN_NAME.test(name))),
  },
}
