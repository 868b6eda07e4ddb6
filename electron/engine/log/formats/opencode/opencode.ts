import type { Format } from '../format.ts'
import { DATABASE } from './database.ts'
import { recordsOf } from './lines.ts'
import { readEvents, readHeader } from './records.ts'
import { TOOLS } from './tools.ts'

export const OPENCODE: Format = {
  name: 'opencode',
  allows: { check: false, repair: false, modelView: false },
  readHeader,
  readEvents,
  label: () => 'opencode',
  tools: TOOLS,
  document: { opening: /^\s*\{\s*"(?:info|messages)"[^]*?"(?:id|sessionID)"\s*:\s*"ses_/, recordsOf },
  transcripts: {
    agent: 'opencode',
    // On Windows and macOS too.
    ownFolder: (env) => `${env.XDG_DATA_HOME || '~/.local/share'}/opencode`,
    among: (names) => names.filter((name) => DATABASE.name.test(name)),
    database: DATABASE,
  },
}
