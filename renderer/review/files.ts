import type { TFunction } from 'i18next'
import type { LineComment, ReviewChanges, ReviewFile } from '#shared/review.ts'
import { byteSize } from '#shared/text.ts'

/** The files of a review, and what is said of each. */

const GROUPS = ['changed', 'outside', 'made', 'dirty', 'later', 'commented', 'ignored'] as const
export type Group = (typeof GROUPS)[number]

export interface Listed {
  path: string
  group: Group
  file?: ReviewFile
}

const LINK = '120000'
const EXECUTABLE = '100755'

function groupOf({ isByProduct, isOutsideRounds, dirtyAtStart, changedLater }: ReviewFile): Group {
  if (isByProduct) return 'made'
  return isOutsideRounds ? 'outside' : dirtyAtStart ? 'dirty' : changedLater ? 'later' : 'changed'
}

/** A file with comments is listed whether or not it has changes, so that no comment is out of reach. */
export function listed({ files, ignored }: ReviewChanges, comments: LineComment[]): Listed[] {
  const changed = new Set(files.map(({ path }) => path))
  const commented = new Set(comments.map(({ path }) => path)).difference(changed)
  const all: Listed[] = [
    ...files.map((file) => ({ path: file.path, group: groupOf(file), file })),
    ...Array.from(commented, (path) => ({ path, group: 'commented' as const })),
    ...ignored
      .filter((path) => !changed.has(path) && !commented.has(path))
      .map((path) => ({ path, group: 'ignored' as const })),
  ]
  return all.toSorted((a, b) => GROUPS.indexOf(a.group) - GROUPS.indexOf(b.group))
}

function modeNote({ before, after }: NonNullable<ReviewFile['mode']>, t: TFunction): string {
  if (before === LINK || after === LINK) return t(after === LINK ? 'review.notes.link' : 'review.notes.notLink')
  return t(after === EXECUTABLE ? 'review.notes.executable' : 'review.notes.notExecutable')
}

/** What happened to a file that its lines do not say. */
export function notesOf({ change, from, hidden, bytes, mode }: ReviewFile, t: TFunction, language: string): string[] {
  const sizes = [bytes?.before, bytes?.after].flatMap((size) => (size === undefined ? [] : byteSize(size, language)))
  return [
    change !== 'changed' && t(`review.notes.${change}`, { from }),
    mode && modeNote(mode, t),
    hidden && t(`review.notes.${hidden}`),
    sizes.join(' → '),
  ].flatMap((note) => note || [])
}
