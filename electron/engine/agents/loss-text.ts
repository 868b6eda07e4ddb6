import { byteSize } from '#shared/text.ts'
import type { LostPath, WorktreeLoss } from '#shared/worktrees.ts'

function pathText({ path, kind, bytes, isLarger }: LostPath): string {
  const size = kind === 'deleted' ? '' : `, ${isLarger ? 'over ' : ''}${byteSize(bytes, 'en')}`
  return `${JSON.stringify(path)} (${kind}${size})`
}

function listed(texts: string[], count: number): string {
  return [...texts, ...(count > texts.length ? [`and ${count - texts.length} more`] : [])].join(', ')
}

/** For the command line and the tools. The window has a list of its own. */
export function lossText({ paths, pathCount, commits, commitCount, unfinished }: WorktreeLoss): string {
  const commitTexts = commits.map(
    ({ id, subject, isDetached }) => `${id} ${JSON.stringify(subject)}${isDetached ? ' (on no branch)' : ''}`,
  )
  const parts = [
    pathCount > 0 && `files that are nowhere else: ${listed(paths.map(pathText), pathCount)}`,
    unfinished && `an unfinished ${unfinished}`,
    commitCount > 0 && `unmerged commits, which are kept: ${listed(commitTexts, commitCount)}`,
  ]
  return parts.filter(Boolean).join('; ')
}
