import { basename } from 'node:path'
import type { Format } from '../format.ts'
import { inContext } from './context.ts'
import { readEvents, readHeader } from './records.ts'
import { TOOLS } from './tools.ts'

const LOG_NAME = /^(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|agent-[\w-]+)\.jsonl$/
/** A project's folder is named after its path, as `-home-me-shop` or `C--shop`. */
const TELLING_FOLDER = /^(?:-|[A-Za-z]--|subagents$)/

export const CLAUDE: Format = {
  name: 'claude',
  allows: { check: false, repair: false, modelView: false },
  readHeader,
  readEvents,
  inContext,
  label: () => 'Claude Code',
  tools: TOOLS,
  transcripts: {
    agent: 'Claude Code',
    ownFolder: (env) => `${env.CLAUDE_CONFIG_DIR || '~/.claude'}/projects`,
    among: (names, isOwnFolder, folder) =>
      isOwnFolder || TELLING_FOLDER.test(basename(folder)) ? names.filter((name) => LOG_NAME.test(name)) : [],
  },
}
