import type { Row } from '#shared/rows.ts'
import type { Log } from '../log/log.ts'
import { outputText, ownText } from '../views/texts.ts'

/** The whole texts that a row's previews were taken from. Masking a preview needs them. */
export function sourcesOfRow(log: Log, row: Row): string[] {
  const read = log.session.rows[(row.kind === 'call' ? row.work?.lineRowId : undefined) ?? -1]
  return [ownText(log, row), outputText(log, row), ...(read ? [outputText(log, read)] : [])]
}

/** A title may be the start of the first prompt. */
export function sourcesOfTitle(log: Log): string[] {
  const first = log.session.rows.find(({ kind }) => kind === 'prompt')
  return first ? [ownText(log, first)] : []
}
