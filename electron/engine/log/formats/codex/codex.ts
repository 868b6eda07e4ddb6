import { join } from 'node:path'
import { fields, parseJson, string } from '../../../json.ts'
import type { Format } from '../format.ts'
import { inContext } from './context.ts'
import { readEvents, readHeader } from './records.ts'
import { TOOLS } from './tools.ts'

export const CODEX: Format = {
  name: 'codex',
  allows: { check: false, repair: false, modelView: false },
  readHeader,
  readEvents,
  inContext,
  label: () => 'Codex',
  tools: TOOLS,
  transcripts: {
    agent: 'Codex',
    ownFolder: (env) => `${env.CODEX_HOME || '~/.codex'}/sessions`,
    // Codex compresses old transcripts, and for a moment has both files.
    among: (names) =>
      names.filter(
        (name) =>
          /^rollout-.*\.jsonl(?:\.zst)?$/.test(name) && !(name.endsWith('t') && names.includes(name.slice(0, -4))),
      ),
    titles: {
      file: (ownFolder) => join(ownFolder, '../session_index.jsonl'),
      idOf: (name) => /-([0-9a-f-]{36})\.jsonl/.exec(name)?.[1],
      read: (text) =>
        new Map(
          text
            .split('\n')
            .map((line) => fields(parseJson(line)))
            .map(({ id, thread_name }) => [string(id) ?? '', string(thread_name) ?? '']),
        ),
    },
  },
}
