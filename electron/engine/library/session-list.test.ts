import { expect, test } from 'vitest'
import { openLibrary } from '#testing/library.ts'
import { LogBuilder } from '#testing/log-builder.ts'
import { sandbox } from '#testing/reading.ts'
import { listItems } from './session-list.ts'

async function listOf(headers, query = {}) {
  const box = sandbox()
  for (const header of headers) box.session(new LogBuilder(header).title(header.id).turn('Hello.', 'Hi.'))
  const items = listItems((await openLibrary(box)).catalog, { filter: { states: [] }, folds: {}, ...query })
  return items.map((item) =>
    item.kind === 'project' ? `# ${item.group ?? item.name}` : (item.entry?.title ?? item.kind),
  )
}

test('projects with one folder name are told apart by as little as it takes', async () => {
  const folders = ['/work/a/shop', '/work/b/shop', '/shop', '/work/api']
  const lines = await listOf(folders.map((cwd, index) => ({ id: `s${index}`, cwd })))
  expect(new Set(lines.filter((line) => line.startsWith('#')))).toEqual(
    new Set(['# /shop', '# a/shop', '# api', '# b/shop']),
  )
})

test('what needs the user comes first, then what runs and the pins, and the archive is folded at the end', async () => {
  const headers = [
    ...['plain', 'pinned', 'boss', 'asking', 'old'].map((id) => ({ id })),
    { id: 'helper', parentSession: 'boss', origin: 'subagent' },
    { id: 'fork', parentSession: 'old', createdAt: 1_790_000_100_000 },
  ]
  const query = {
    shelves: { archived: ['old'], pinned: ['pinned', 'asking'] },
    presences: { helper: 'running', asking: 'waiting', plain: 'live' },
  }
  const lines = await listOf(headers, query)
  expect(lines.join(' ')).toBe('# active asking boss subagents # pinned pinned # shop fork plain # archived')
  expect((await listOf(headers, { ...query, folds: { archived: true } })).slice(-2)).toEqual(['# archived', 'old'])
})
