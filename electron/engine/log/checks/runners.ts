import type { Checked } from '#shared/concerns.ts'
import { withoutEscapes } from '#shared/text.ts'

interface Runner {
  name: string
  checked: Checked
  /** Each is matched from the start of a line, after its indent. */
  failed: RegExp
  passed?: RegExp
  /** Other lines that count tests. */
  counts?: RegExp
  /** What it prints of one failure, for when its summary was cut off. A passing summary outweighs it. */
  sign?: RegExp
}

/** What each runner prints when it ends. `runners.fixture.json` has their real output. */
export const RUNNERS: Runner[] = [
  {
    name: 'node:test',
    checked: 'tests',
    failed: /[ℹ#] (?:fail|cancelled) [1-9]\d*$|✖ failing tests:/,
    passed: /[ℹ#] fail 0$/,
    counts: /[ℹ#] (?:pass|skipped|todo) \d+$/,
    sign: /✖ .*ms\)$|not ok \d+ |AssertionError\b|code: 'ERR_(?:ASSERTION|TEST_FAILURE)'/,
  },
  {
    name: 'vitest',
    checked: 'tests',
    failed: /(?:Tests|Test Files) {2}[1-9]\d* failed|Errors {2}[1-9]\d* errors?$/,
    passed: /Tests {2}\d+ (?:passed|skipped)/,
    sign: /FAIL {1,2}\S/,
  },
  {
    name: 'jest',
    checked: 'tests',
    failed: /(?:Tests|Test Suites): +[1-9]\d* failed/,
    passed: /Tests: +\d+ (?:passed|skipped|todo)/,
  },
  {
    name: 'mocha',
    checked: 'tests',
    failed: /[1-9]\d* failing$/,
    passed: /\d+ passing \(\d+m?s?\)$/,
    counts: /\d+ pending$/,
  },
  {
    name: 'pytest',
    checked: 'tests',
    failed: /(?:=+ )?(?:\d+ [a-z]+, ){0,6}[1-9]\d* (?:failed|errors?)(?:, \d+ [a-z]+){0,6} in \d+\.\d+s/,
    passed: /(?:=+ )?(?:\d+ (?:passed|skipped|deselected|xfailed)(?:, \d+ [a-z]+){0,6}|no tests ran) in \d+\.\d+s/,
    sign: /(?:FAILED|ERROR) \S+\.py\b/,
  },
  {
    name: 'unittest',
    checked: 'tests',
    failed: /(?:Ran \d+ tests? in \d+\.\d+s\r?\n\r?\n)?FAILED \((?:failures|errors|unexpected successes)=\d/,
    passed: /Ran \d+ tests? in \d+\.\d+s\r?\n\r?\nOK\b/,
    sign: /(?:FAIL|ERROR): test\w* \(/,
  },
  {
    name: 'cargo test',
    checked: 'tests',
    failed: /test result: FAILED\.|error: test failed, to rerun/,
    passed: /test result: ok\./,
    sign: /test \S+ \.\.\. FAILED$/,
  },
  { name: 'go test', checked: 'tests', failed: /FAIL\t\S|--- FAIL: |FAIL$/, passed: /ok {2}\t\S/ },
  {
    name: 'Maven',
    checked: 'tests',
    failed: /(?:\[\w+\] )?Tests run: \d+, Failures: (?:[1-9]|0, Errors: [1-9])/,
    passed: /(?:\[\w+\] )?Tests run: \d+, Failures: 0, Errors: 0, Skipped: \d+$/,
  },
  {
    name: 'Gradle',
    checked: 'tests',
    failed: /\d+ tests? completed, [1-9]\d* failed|> Task \S*:test FAILED/,
  },
  {
    name: 'dotnet test',
    checked: 'tests',
    failed: /Failed! +- Failed: |Test Run Failed\./,
    passed: /Passed! +- Failed: +0,/,
  },
  { name: 'ctest', checked: 'tests', failed: /\d+% tests passed, [1-9]\d* tests failed/, passed: /100% tests passed/ },
  {
    name: 'tsc',
    checked: 'build',
    failed: /(?:\S+(?:\(\d+,\d+\):|:\d+:\d+ -) )?error TS\d+: |Found [1-9]\d* errors?(?: in |\.$)/,
  },
  {
    name: 'cargo build',
    checked: 'build',
    failed: /error: could not compile `|error\[E\d+\]: /,
    passed: /Finished `?\w+`? (?:profile )?\[/,
  },
  { name: 'go build', checked: 'build', failed: /# [\w./-]+(?: \[\S+\])?\r?\n\S+\.go:\d+:\d+: / },
  {
    name: 'Maven build',
    checked: 'build',
    failed: /\[INFO\] BUILD FAILURE$|\[ERROR\] (?:Failed to execute goal |.*\[Help 1\])/,
    passed: /\[INFO\] BUILD SUCCESS$/,
  },
  { name: 'Gradle build', checked: 'build', failed: /BUILD FAILED in \d/, passed: /BUILD SUCCESSFUL in \d/ },
  {
    name: 'dotnet build',
    checked: 'build',
    failed: /Build FAILED\.|[1-9]\d* Error\(s\)$/,
    passed: /Build succeeded\b/,
  },
  { name: 'make', checked: 'build', failed: /g?make(?:\[\d+\])?: \*\*\* .*Error \d+$/ },
  { name: 'eslint', checked: 'lint', failed: /✖ \d+ problems? \([1-9]\d* errors?/ },
  {
    name: 'oxlint, ruff, mypy',
    checked: 'lint',
    failed: /Found \d+ warnings? and [1-9]\d* errors?\.|Found [1-9]\d* errors?(?:\.$| in \d+ files? \(checked)/,
    passed: /All checks passed!|Success: no issues found/,
  },
]

export interface Counts {
  passed: number
  failed: number
  skipped: number
}

/** What an output says of the runs in it. */
export interface Summary {
  /** In the order in which they were printed. */
  verdicts: { checked: Checked; hasFailed: boolean }[]
  hasSign: boolean
  counts: Counts | undefined
  /** The line that names the first test to fail. */
  firstFailing: string | undefined
}

/** From each end of an output. */
const SCANNED_CHARS = 32 * 1024
const LINE_CHARS = 300
const MAX_LINES = 200

const ROLES = ['failed', 'passed', 'counts', 'sign'] as const
const PATTERNS = RUNNERS.flatMap(({ checked, ...runner }) =>
  ROLES.flatMap((role) => {
    const source = runner[role]?.source
    return source === undefined ? [] : { checked, role, source, pattern: new RegExp(`^(?:${source})`, 'm') }
  }),
)
/** It is tried once for each line, and reads no further than that line's end. Monorepos' tools put a name before each. */
const TELLING = new RegExp(
  `^(?:[\\w@/-]{1,40}:(?:test|build|lint): )?[ \\t]{0,12}((?:${PATTERNS.map(({ source }) => source).join('|')}).*)`,
  'gm',
)
const SIGN = new RegExp(`^(?:${RUNNERS.flatMap(({ sign }) => sign?.source ?? []).join('|')})`)
const COUNT = /(\d+) (pass|fail|skip|ignored|pending|todo|error)|\b(pass|fail|skip|todo|error)[a-z]*[:= ] *(\d+)/gi

export function summaryOf(output: string): Summary {
  const isLong = output.length > 2 * SCANNED_CHARS
  const scanned = isLong ? `${output.slice(0, SCANNED_CHARS)}\n${output.slice(-SCANNED_CHARS)}` : output
  const summary: Summary = { verdicts: [], hasSign: false, counts: undefined, firstFailing: undefined }
  const text = scanned.includes('\x1b') ? withoutEscapes(scanned) : scanned
  const lines: string[] = []
  // `matchAll` would copy the pattern, which costs more than the search.
  for (let match; (match = TELLING.exec(text));) lines.push(match[1]!.slice(0, LINE_CHARS))
  for (const line of lines.length > 2 * MAX_LINES
    ? [...lines.slice(0, MAX_LINES), ...lines.slice(-MAX_LINES)]
    : lines) {
    const isSign = SIGN.test(line)
    if (isSign || line.startsWith('--- FAIL')) summary.firstFailing ??= line
    summary.hasSign ||= isSign
    if (isSign) continue
    const found = PATTERNS.filter(({ pattern }) => pattern.test(line))
    // Two tools can print the same line, but no tool's failure is also its success.
    const hasFailed = found.some(({ role }) => role === 'failed')
    for (const { checked, role } of found)
      if (role === (hasFailed ? 'failed' : 'passed')) summary.verdicts.push({ checked, hasFailed })
    if (!line.startsWith('--- FAIL') && found[0]?.checked === 'tests') addCounts(summary, line)
  }
  return summary
}

function addCounts(summary: Summary, line: string): void {
  // These count files, or repeat one class's tests.
  if (/^Test (?:Files|Suites)|Time elapsed/.test(line)) return
  const counts = { passed: 0, failed: 0, skipped: 0 }
  const matches = [...line.matchAll(COUNT)]
  for (const [, before, after, label = after!, count = before] of matches)
    counts[/^pass/i.test(label) ? 'passed' : /^(?:fail|error)/i.test(label) ? 'failed' : 'skipped'] += Number(count)
  const total = /^Ran (\d+) |Tests run: (\d+)|^no tests ran|= no tests ran/.exec(line)
  if (total) counts.passed = Math.max(0, Number(total[1] ?? total[2] ?? 0) - counts.failed - counts.skipped)
  if (!total && matches.length === 0) return
  summary.counts ??= { passed: 0, failed: 0, skipped: 0 }
  for (const name of ['passed', 'failed', 'skipped'] as const) summary.counts[name] += counts[name]
}
