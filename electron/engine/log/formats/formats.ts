import type { Header } from '../events/event.ts'
import { CLAUDE } from './claude/claude.ts'
import { CODEX } from './codex/codex.ts'
import { DSH } from './dsh/dsh.ts'
import type { Format } from './format.ts'
import { OPENCODE } from './opencode/opencode.ts'
import { PI } from './pi/pi.ts'

/** The first to recognise a header has the log. */
export const FORMATS: Format[] = [PI, DSH, CODEX, OPENCODE, CLAUDE]

const BY_NAME = new Map(FORMATS.map((format) => [format.name, format]))

/** Only DSH's events can be told for what they are when the header is lost. */
export function formatOf({ header }: { header: Pick<Header, 'format'> | undefined }): Format {
  return (header && BY_NAME.get(header.format)) ?? DSH
}

/** Whether an agent, not the command that it ran, printed this line. */
export function isMarker(line: string): boolean {
  return FORMATS.some(({ tools }) => tools.isMarker(line))
}
