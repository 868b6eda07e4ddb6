import { expect, test } from 'vitest'
import { bash, LogBuilder } from '#testing/log-builder.ts'
import { read, rowsOf } from '#testing/reading.ts'
import { detailOf } from './detail.ts'
import { editsOf } from './edits.ts'

const input = `*** Begin Patch
*** Add File: new.js
+one
+two
*** Update File: cart.js
@@ function total
 keep

-old
+new
@@
+last
*** End of File
*** Delete File: gone.js
*** Update File: a.js
*** Move to: b.js
*** End Patch`

async function patched(result: object) {
  const patch = { tool: 'apply_patch', args: { input }, ...result }
  const log = await read(new LogBuilder().turn('Fix it.', bash('make', '[exit code: 1]'), patch, bash('make')))
  const [failure, call] = rowsOf(log, 'call').map(({ id }) => detailOf(log, id, new Map()))
  const edits = (await editsOf(log)).map(({ path, kind, added, removed }) => `${kind} ${path} +${added} -${removed}`)
  return { edits, call, between: failure.passed.edits.map(({ path }) => path) }
}

test('a patch creates, edits, deletes and moves files', async () => {
  const diffs = [{ path: '/work/shop/gone.js', oldText: 'x\ny\nz\n', newText: '' }]
  const { edits, call, between } = await patched({ output: 'Success.', meta: { diffs, stopped: false } })
  expect(edits).toEqual([
    'created /work/shop/new.js +2 -0',
    'edited /work/shop/cart.js +2 -1',
    'deleted /work/shop/gone.js +0 -3',
    'moved /work/shop/a.js +0 -0',
    'edited /work/shop/b.js +0 -0',
  ])
  expect(between).toEqual(['new.js · cart.js · gone.js · a.js'])
  expect(call.row.changes).toEqual({ added: 4, removed: 4 })
  expect(call.sections.slice(1, 5).map(({ label }) => label)).toEqual(['changes', 'deleted', 'moved', 'changes'])
  expect(call.sections[1].content.lines.map(({ sign, text }) => sign + text)).toEqual([
    ' keep',
    ' ',
    '-old',
    '+new',
    'gap',
    '+last',
  ])
})

test('a patch that stops part of the way has failed, and has changed only what came before', async () => {
  const { edits, call } = await patched({ output: 'Patch stopped after 1 of 4 operations.', meta: { stopped: true } })
  expect([call.row.outcome, edits]).toEqual(['tool-error', ['created /work/shop/new.js +2 -0']])
})

test('a patch that is refused has changed nothing', async () => {
  expect(await patched({ output: 'Error: Patch rejected', error: 'PATCH_SYNTAX' })).toMatchObject({
    edits: [],
    between: [],
  })
})
