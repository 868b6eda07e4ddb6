import { expect, test } from 'vitest'
import { shellEnd } from '../formats/dsh/shell.ts'
import { causeOf } from './cause.ts'
import { classify } from './classify.ts'
import { tellingLine } from './telling-line.ts'

const reset = (shell) =>
  `The persistent ${shell} shell was reset; the next ${shell} call starts from the workspace with a fresh current directory and environment.`
const INTRO = 'Your command timed out after 2 seconds or experienced an OOM error. Below is partial output:'

test.each([
  ['make', 'built', 'ok', undefined],
  ['make', 'oops\n[exit code: 2]', 'exit', '2'],
  ['make', 'oops\r\n[exit code: -1073741510]\r\n', 'exit', '-1073741510'],
  ['make', '[exit code: 2]\nand then it went on', 'ok', undefined],
  ['make', '[killed by signal: SIGKILL]', 'signal', 'SIGKILL'],
  ['make', '(no output)\n[timed out after 10ms]\n[exit code: null]', 'timeout', '10'],
  ['make', '[timed out after 10ms]\n[killed by signal: SIGTERM]', 'timeout', '10'],
  ['make', 'x\n[stopped: by the user]\n[exit code: 143]', 'stopped', undefined],
  ['make', 'x\n[Command finished with exit code 0]', 'ok', undefined],
  ['make', 'x\n[Command finished with exit code 4]', 'exit', '4'],
  ['exit 9', `[shell exited: code 9]\n${reset('bash')}`, 'shell-reset', '9'],
  ['kill $$', `[shell killed by signal: SIGTERM]\n${reset('pwsh')}`, 'shell-reset', 'SIGTERM'],
  ['sleep 9', `${INTRO}\nx\n[Command timed out or OOM]\n${reset('bash')}`, 'timeout', '2000'],
  ['Start-Sleep 9', `${INTRO}\nx\n${reset('pwsh')}`, 'timeout', '2000'],
  ['grep -rn flag src', '(no output)\n[exit code: 1]', 'no-match', undefined],
  ['cd src && git log | rg "a;b"', '[Command finished with exit code 1]', 'no-match', undefined],
  ['grep -rn flag missing', '[stderr]\ngrep: missing: No such file\n[exit code: 2]', 'exit', '2'],
  ['grep -q flag a && false', '(no output)\n[exit code: 1]', 'exit', '1'],
  ['test -f grep', '(no output)\n[exit code: 1]', 'exit', '1'],
])('%s that prints %j is %s', (command, text, outcome, detail) => {
  expect(classify({ isError: false, blocks: [{ type: 'text', text }], exit: shellEnd(text) }, { command })).toEqual({
    outcome,
    detail,
  })
})

test.each([
  [
    '[stderr]\nnode:internal/run:1\n  triggerUncaughtException(\n  ^\n\nAssertionError: 1200 == 1100\n    at a.js:4\n[exit code: 1]',
    'AssertionError: 1200 == 1100',
  ],
  [
    'Traceback (most recent call last):\nKeyError: 1\n\nDuring handling...\nValueError: bad row\n[exit code: 1]',
    'ValueError: bad row',
  ],
  [
    'Compiling\nsrc/a.ts(3,1): error TS2304: Cannot find name\nFound 1 error.',
    'src/a.ts(3,1): error TS2304: Cannot find name',
  ],
  ['✔ handles an error\n\x1b[31mfatal: not a git repository\x1b[0m', 'fatal: not a git repository'],
  [
    'AssertionError: Expected values to be strictly equal:\n\n1200 !== 1100\n    at a.js:4',
    'AssertionError: Expected values to be strictly equal: 1200 !== 1100',
  ],
  [
    'FAIL a.test.js\n  ● total\n\n    Expected: 1100\n    Received: 1200',
    'FAIL a.test.js Expected: 1100 Received: 1200',
  ],
  [
    '--- FAIL: TestTotal\n    a_test.go:9: got 1200, want 1100\nFAIL',
    '--- FAIL: TestTotal a_test.go:9: got 1200, want 1100',
  ],
  ['checking\nSKU-204: stock is -2\n[exit code: 3]', 'SKU-204: stock is -2'],
  ['(no output)\n[exit code: 1]', undefined],
])('the telling line of %j is %j', (output, line) => {
  expect(tellingLine(output)).toBe(line)
})

const passes = (count) => Array.from({ length: count }, (_, index) => `ok line ${index + 1}\n`).join('')
const FRAMES = '\n\tat shop.Cart.total(Cart.java:41)\n\tat shop.Main.main(Main.java:9)\n\t... 3 more\n'

test.each([
  'java.lang.NullPointerException',
  'Exception in thread "main" java.lang.StackOverflowError',
  'shop.OutOfStock: SKU-204',
  'java.lang.IllegalStateException: no cart',
])('%s is the telling line, however many passes stand around its stack trace', (line) => {
  for (const [before, after] of [
    [0, 400],
    [3000, 3000],
  ])
    expect(tellingLine(`${passes(before)}${line}${FRAMES}${passes(after)}Done in 3 s\n[exit code: 1]`)).toBe(line)
})

test.each([
  'ok line 1',
  'PASS a.test.js',
  'test handles_error ... ok',
  'a.py::test_invalid PASSED [ 50%]',
  '[  OK  ] error page',
])('the pass %j is never the telling line', (line) =>
  expect(tellingLine(`stock is -2\n${line}\n[exit code: 1]`)).toBe('stock is -2'),
)

const ofCommand = (subject) => causeOf({ kind: 'call', tool: 'bash', does: 'shell', outcome: 'exit', subject }).cause
const ofMessage = (line) => causeOf({ kind: 'call', tool: 'read', outcome: 'tool-error', tellingLine: line }).cause

test('a cause leaves out the numbers and paths that vary', () => {
  expect(ofCommand('pytest tests/a.py -n 4')).toBe(ofCommand('pytest /srv/app/b.py -n 16'))
  expect(ofCommand('cd /srv/app && npm test')).toBe(ofCommand('npm test'))
  expect(ofCommand('git show 4f2a9c1')).toBe(ofCommand('git show 0be77d1'))
  expect(ofMessage('Error: cannot read "/a/b.js": not found')).toBe(
    ofMessage('Error: cannot read "C:\\my app\\c.ts": not found'),
  )
})

test('a cause keeps what makes failures differ', () => {
  expect(ofCommand('bash scripts/build.sh')).not.toBe(ofCommand('bash scripts/deploy.sh'))
  expect(ofCommand('npm test')).not.toBe(ofCommand('npm run lint'))
  expect(ofMessage('cannot read "/a": not found')).not.toBe(ofMessage('cannot read "/a": denied'))
})
