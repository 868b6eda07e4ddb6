import type { FindingFacts, FindingKind } from '#shared/findings.ts'
import { generationOf } from './file-names.ts'
import type { Format } from '../format.ts'
import { fromGist } from './gist.ts'
import { normalise, readHeader } from './normalise.ts'
import { skim } from './skim.ts'
import { TOOLS } from './tools.ts'

const NEWEST_VERSION = 4

export const DSH: Format = {
  name: 'dsh',
  allows: { check: true, repair: true, modelView: true },
  readHeader,
  readEvents(record) {
    const event = normalise(record)
    return event ? [event] : []
  },
  skim,
  fromGist,
  headerFindings({ version }, name, isCompressed) {
    const named = generationOf(name)
    const findings: [FindingKind, FindingFacts][] = []
    if (version > NEWEST_VERSION) findings.push(['newer-version', { version }])
    if (named !== undefined && named !== version) findings.push(['version-mismatch', { named, version }])
    if (!isCompressed && name.endsWith('.zstd')) findings.push(['not-compressed', {}])
    if (isCompressed && name.endsWith('.jsonl')) findings.push(['not-plain', {}])
    return findings
  },
  label: ({ version }) => String(version),
  tools: TOOLS,
}
