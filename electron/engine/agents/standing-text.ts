import type { CheckView, Mergeability } from '#shared/attempts.ts'

/** The check and the merge in words, for the command line and the tools. */

const CHECK_WORDS: Record<CheckView['status'], string> = {
  passed: 'passes',
  failed: 'fails',
  'timed-out': 'timed out',
  cancelled: 'cancelled',
  'not-run': 'could not be run',
  'not-yet': 'not run',
  waiting: 'waits to be run',
  running: 'running',
  'cut-short': 'cut short',
}

export function checkWord({ status, stale }: CheckView): string {
  return stale ? `stale (it ${status} on other files)` : CHECK_WORDS[status]
}

export function checkText(check: CheckView): string {
  const { command, line, stale } = check
  const changed = stale?.paths.length ? ` Changed since it began: ${stale.paths.join(', ')}` : ''
  return `\`${command}\` ${checkWord(check)}${line && !stale ? `: ${line}` : '.'}${changed}`
}

export function mergeText(merge: Mergeability): string {
  switch (merge.kind) {
    case 'clean':
      return `merges cleanly into ${merge.branch}`
    case 'conflicts':
      return `conflicts with ${merge.branch} in ${merge.paths.join(', ')}`
    case 'nothing-to-merge':
      return `nothing that ${merge.branch} lacks`
    case 'no-branch':
      return `the branch ${merge.branch} is gone`
    case 'failed':
      return `unknown (${merge.detail})`
  }
}
