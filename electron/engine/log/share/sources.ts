import type { Row } from '#shared/rows.ts'
import type { Log } from '../log.ts'
import { outputText, ownText } from '../view/texts.ts'

/** The whole texts that a row's previews were taken from. Masking a preview needs them. */
export function sourcesOfRow(log: Log, row: Row): string[] {
  return [ownText(log, row), outputText(log, row)]
}

/** A title may be the start of the first prompt. */
export function sourcesOfTitle(log: Log): string[] {
  const first = log.session.rows.find(({ kind }) => kind === 'prompt')
  return first ? [ownText(log, first)] : []
}
