import type { FailureGroup } from './library.ts'

export type Named = Pick<FailureGroup, 'cause' | 'example' | 'tellingLine' | 'subjectCount' | 'tellingLineCount'>

/** What a group is called: what was tried, if that was the same each time, and otherwise the pattern of them all. */
export function nameOfGroup({ cause, example, tellingLine, subjectCount, tellingLineCount }: Named): string {
  // A model's error has no subject, so its message is the example.
  const varies = subjectCount > 1 || (example === tellingLine && tellingLineCount > 1)
  return (varies && cause) || example
}
