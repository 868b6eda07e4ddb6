import { createTwoFilesPatch } from 'diff'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { holds } from '#testing/properties.ts'
import { listed } from './files.ts'
import { linesIn, parsePatch } from './patch.ts'
import { piecesOf } from './pieces.ts'
import { commentOn, lineFor, linesOf, nextChange, rowsOf } from './rows.ts'

const textOf = (lines) => lines.map((line) => `${line}\n`).join('')
const diff = (before, after) =>
  parsePatch(
    `index 1111..2222\n${createTwoFilesPatch('a', 'a', textOf(before), textOf(after), '', '', { context: 3 })}`,
  )
const numbered = (count) => Array.from({ length: count }, (_, at) => `line number ${at + 1}`)

test('with its gaps unfolded, either layout of any diff has both files whole, and each line its number', async () => {
  const line = fc.constantFrom('', 'a', 'b\r', '++ b/a', '-- a/a', '@@ -1 +1 @@', 'diff --git a/a b/a', '\\ No newline')
  const edit = fc.tuple(fc.nat(40), fc.nat(3), fc.array(line, { maxLength: 3 }))
  await holds(
    fc.property(fc.nat(40), fc.array(edit, { minLength: 1, maxLength: 4 }), fc.boolean(), (count, edits, isSplit) => {
      const before = numbered(count)
      const after = edits.reduce((lines, [at, cut, added]) => lines.toSpliced(at, cut, ...added), before)
      fc.pre(textOf(before) !== textOf(after))
      const entries = diff(before, after).flatMap((entry) =>
        entry.sign === 'gap' ? linesIn(entry, textOf(after)) : entry,
      )
      const shown = rowsOf(entries, isSplit).flatMap(linesOf)
      for (const [side, lines] of Object.entries({ old: before, new: after }))
        expect(shown.filter((one) => one[side]).map((one) => [one[side], one.text])).toEqual(
          lines.map((text, at) => [at + 1, text]),
        )
    }),
    200,
  )
})

test('each of a file’s several edits has its own numbers, and a missing last line break is noted', () => {
  const edit = (hunk) => `diff --git a/a b/a\nindex 1111..2222 100644\n--- a/a\n+++ b/a\n${hunk}`
  const patch = edit('@@ -9 +9 @@ main()\n-a\n+b\n\\ No newline at end of file\n') + edit('@@ -0,0 +1 @@\n+c\n')
  expect(parsePatch(`${patch}\n[patch truncated at 9 bytes]\n`)).toEqual([
    { sign: 'gap', old: 1, new: 1, count: 8, blob: '2222', heading: 'main()' },
    { sign: '-', text: 'a', old: 9 },
    { sign: '+', text: 'b', new: 9, isUnended: true },
    { sign: '+', text: 'c', new: 1 },
  ])
  expect(parsePatch('diff --git a/a b/a\nold mode 100644\nnew mode 100755\n')).toEqual([])
})

test('the keys go from one run of changes to the next', () => {
  const rows = rowsOf(diff(numbered(30), numbered(30).with(9, 'x').with(10, 'y').with(24, 'z')), false)
  const first = nextChange(rows, -1, 1)
  const second = nextChange(rows, first, 1)
  expect([first, second].map((at) => linesOf(rows[at])[0].old)).toEqual([10, 25])
  expect([nextChange(rows, second, 1), nextChange(rows, second, -1)]).toEqual([undefined, first])
})

test('a comment follows its line, and is never put on another that has taken its number', () => {
  const entries = diff([], ['const tax = 1', '}'])
  const [onTax, onBrace] = entries.map((line) => commentOn('a', line))
  const moved = diff([], ['// new', 'const tax = 1', '}'])
  expect(lineFor(entries, onBrace)).toBe(entries[1])
  expect(lineFor(moved, onTax)).toMatchObject({ new: 2 })
  expect(lineFor(moved, onBrace)).toBeUndefined()
  const rewritten = diff(['const tax = 1'], ['const tax = 2'])
  expect(lineFor(rewritten, onTax)).toBeUndefined()
  expect(lineFor(rewritten, onTax, 'old')).toMatchObject({ sign: '-' })
})

test('a comment on a line that is folded is not put on a line like it', () => {
  const before = numbered(30).with(1, 'return nothing').with(25, 'return nothing')
  const comment = commentOn('a', { sign: ' ', text: 'return nothing', old: 2, new: 2 })
  expect(lineFor(diff(before, before.with(24, 'changed')), comment)).toBeUndefined()
})

test('the words that differ are marked, and what would not show is spelled out', () => {
  const marked = (before, after) => {
    const [old, line] = diff([before], [after])
    return piecesOf(line, old)
      .map(({ token: [text], isChanged }) => (isChanged ? `[${text}]` : text))
      .join('')
  }
  expect(marked('return Math.floor(cents)', 'return Math.round(cents)')).toBe('return Math.[round](cents)')
  expect(marked('let tax = 0', 'return total')).toBe('return total')
  expect(marked('a', 'a\r')).toBe('a[␍]')
  expect(marked('a', 'admin\u202e\u001b')).toBe('admin‹U+202E›‹U+001B›')
})

test('a file with a comment is listed although it no longer has changes', () => {
  const changes = { files: [{ path: 'lock', isOutsideRounds: true }, { path: 'a' }], ignored: ['out/'] }
  expect(listed(changes, [{ path: 'a' }, { path: 'b' }]).map(({ group, path }) => `${group} ${path}`)).toEqual([
    'changed a',
    'outside lock',
    'commented b',
    'ignored out/',
  ])
})
