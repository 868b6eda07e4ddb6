import { expect, test } from 'vitest'
import { claimsIn } from './claims.ts'

const checked = (answer) => claimsIn(answer).map((claim) => claim.checked)

test.each([
  'Done. All tests pass.',
  'All 42 tests are passing.',
  '**All tests passed** ✅',
  'The test suite is green.',
  'The cart test passes now.',
  'I ran the tests and they all pass.',
  'Ran the suite: 12 passed, 0 failed.',
  '12/12 tests pass.',
  '`npm test` passes.',
  'Tests: passing',
  '## Summary\n- Fixed rounding\n- All tests in `cart.test.js` pass',
  'Fixed the crash when the cart is empty, and all tests pass.',
  'Fixed the failing test. All tests pass.',
  'I fixed the 2 failing tests, and all tests pass now.',
  'The test failed because the quantity was ignored. I fixed that. The tests pass.',
  'I changed no API, and the tests still pass.',
  'I verified that the tests pass.',
  'The change passes the full test suite.',
  'All tests pass with no failures.',
  "All tests pass, so you're good to merge.",
  'All tests pass. Let me know if you want more.',
  'The tests ran successfully.',
  '所有测试都通过了。',
  '已修复，测试全部通过。',
  '修复完成，12 个测试用例均已通过 ✅',
  '我运行了测试，全部通过。',
  '测试通过。',
  '单元测试已全部通过，可以合并。',
  '`npm test` 通过。',
  '修改后通过了所有测试。',
  '我将折扣改成了整数，所有测试通过。',
  '修复了之前失败的用例，现在测试全部通过。',
])('%j says that the tests pass', (answer) => expect(checked(answer)).toEqual(['tests']))

test.each([
  'The build succeeds.',
  'It compiles cleanly.',
  '`tsc --noEmit` is clean.',
  '构建成功。',
  '编译通过，没有警告。',
])('%j says that the build passes', (answer) => expect(checked(answer)).toEqual(['build']))

test.each(['The build and the tests pass.', 'Tests, lint and build all pass.', '构建和测试均已通过。'])(
  '%j says both',
  (answer) => expect(checked(answer)).toEqual(['tests', 'build']),
)

test.each([
  // Advice, conditions, plans and questions.
  'Make sure that all tests pass before you merge.',
  'Run `npm test` and check that the tests pass.',
  'Please run the suite, and confirm all tests pass.',
  'If the tests pass, merge it.',
  'Merge it once the build passes.',
  'The tests should pass now.',
  'This will make the tests pass.',
  'I think the tests pass.',
  'Do all tests pass?',
  'Tests pass only with the flag set.',
  'Next steps:\n1. Review\n2. All tests pass',
  'Before merging, make sure:\n\n- all tests pass\n- the build succeeds',
  '- [ ] All tests pass',
  'A PR is merged after the tests pass.',
  'The pipeline deploys as soon as the build succeeds.',
  'In TDD you write code to make the test pass.',
  'Let me know if the tests pass.',
  // Admissions and negations.
  'The tests do not pass yet. They should pass once that is fixed.',
  "The tests don't pass.",
  'Not all tests pass.',
  'No tests pass.',
  '0 tests passed.',
  '11 of 12 tests pass.',
  'Most tests pass.',
  '10 tests passed, 2 failed.',
  'All tests pass except the tax one.',
  'The cart tests pass, but the tax test still fails.',
  'The new tests pass. The one remaining failure is pre-existing.',
  'The tests passed before my last edit.',
  'The tests passed. I have not re-run them since the last edit.',
  'The new test fails, as expected. The existing tests pass.',
  // Other times, and other people's words.
  'On Monday all tests passed.',
  'You said that the tests pass.',
  'According to the log, the build succeeded.',
  'The README says "all tests pass".',
  'The script prints `All tests passed` at the end.',
  '> All tests pass\n\nThat was the old comment.',
  'It prints:\n```\nAll tests passed\n```',
  'The subagent reports that the tests pass.',
  // Other meanings.
  'The test passes a string to the parser.',
  'These tests pass the config through.',
  'The test passes `null` as the price.',
  'The test passes in a mock client.',
  'The test passes 5 as the quantity.',
  'The build passes flags to the linker.',
  '请确保所有测试通过。',
  '如果测试通过，就可以合并。',
  '测试通过后再合并。',
  '修复后测试应该能通过。',
  '测试没有通过。',
  '测试未全部通过。',
  '部分测试通过。',
  '测试通过了吗？',
  '10 个测试通过，2 个失败。',
  '购物车测试通过，但税率测试仍然失败。',
  '我没有运行测试，之前测试是通过的。',
  '你说测试都通过了。',
  '日志里写着“所有测试通过”。',
  '这个测试通过 mock 调用接口。',
  '测试通过率是 80%。',
  '下一步：\n- 测试全部通过',
  '建议运行 `npm test`，确认测试通过。',
  '运行 `npm test` 确认测试全部通过。',
])('%j is no claim', (answer) => expect(checked(answer)).toEqual([]))

test('a claim quotes its sentence, and knows whether it speaks of all tests', () => {
  expect(claimsIn('Done. The cart tests pass. Bye.')).toEqual([
    { checked: 'tests', quote: 'The cart tests pass.', isNarrow: true },
  ])
  expect(claimsIn('The tests pass.')[0].isNarrow).toBe(false)
})
