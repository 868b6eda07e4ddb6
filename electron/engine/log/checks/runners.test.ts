import { describe, expect, test } from 'vitest'
import { intentOf } from './command.ts'
import OUTPUTS from './runners.fixture.json' with { type: 'json' }
import { RUNNERS, summaryOf } from './runners.ts'
import { runsOf } from './runs.ts'

/** Written from memory of its output, and not from a run as the fixture's are. */
const DOTNET_TEST = {
  failing: 'Failed!  - Failed:     1, Passed:     1, Skipped:     1, Total:     3, Duration: 12 ms - shop.dll (net8.0)',
  passing: 'Passed!  - Failed:     0, Passed:     2, Skipped:     1, Total:     3, Duration: 9 ms - shop.dll (net8.0)',
}
const ALL = { ...OUTPUTS, 'dotnet test': DOTNET_TEST }
/** They print nothing that says that they passed. */
const SILENT = /tsc|^go build|make|lint/

function verdicts(command, output, outcome = 'ok') {
  return runsOf(intentOf(command), outcome, output).map(({ verdict }) => verdict)
}

describe.each(Object.entries(ALL))('%s', (command, { failing, passing }) => {
  test('its failure is seen through a pipe, with Windows line ends, and in its last lines alone', () => {
    for (const output of [failing, failing.replaceAll('\n', '\r\n'), failing.split('\n').slice(-15).join('\n')])
      expect(verdicts(`${command} 2>&1 | tail`, output)).toEqual(['failed'])
  })

  test('its success is never taken for a failure', () => {
    expect(verdicts(`${command} || true`, passing)).toEqual([SILENT.test(command) ? 'unknown' : 'passed'])
    expect(verdicts(command, passing)).toEqual(['passed'])
  })
})

test('every runner in the table has an example', () => {
  const lines = Object.values(ALL).map(({ failing }) => failing.replace(/\p{Cc}\[[\d;]*m/gu, ''))
  const unmatched = RUNNERS.filter(
    ({ failed }) => !lines.some((text) => new RegExp(`^ *(?:${failed.source})`, 'm').test(text)),
  )
  expect(unmatched.map(({ name }) => name)).toEqual([])
})

test.each(['node --test', 'npx vitest run', 'npx jest', 'npx mocha', 'pytest', 'python3 -m unittest', 'dotnet test'])(
  '%s has its tests counted',
  (command) => {
    expect(summaryOf(ALL[command].failing).counts).toEqual({ passed: 1, failed: 1, skipped: 1 })
    expect(summaryOf(ALL[command].passing).counts).toEqual({ passed: 2, failed: 0, skipped: 1 })
  },
)

const { failing: RED, passing: GREEN } = OUTPUTS.pytest

test.each([
  ['pytest; echo done', RED, 'ok', ['failed']],
  ['pytest > out.log 2>&1; tail out.log', RED, 'ok', ['failed']],
  ['pytest | tee out.txt', RED, 'ok', ['failed']],
  ['bash -lc "cd api && uv run pytest -x | tail -5"', RED, 'ok', ['failed']],
  ['(cd api && pytest) 2>&1 | head -50', RED, 'ok', ['failed']],
  ['out=$(pytest); echo "$out"', RED, 'ok', ['failed']],
  ['if pytest; then echo yes; fi', RED, 'ok', ['failed']],
  ['FOO=1 timeout 60 python3.12 -m pytest | cat', RED, 'ok', ['failed']],
  ['.\\venv\\Scripts\\pytest.exe | Select-Object -Last 20', RED, 'ok', ['failed']],
  ['cat > a.py <<EOF\nprint("it\'s")\nEOF\npytest | tail', RED, 'ok', ['failed']],
  ['npm test', RED, 'ok', ['failed']],
  ['pytest a.py; pytest b.py', RED + GREEN, 'ok', ['failed', 'passed']],
  ['npm run build && npm test', OUTPUTS['npx tsc --noEmit'].failing, 'exit', ['failed', 'failed']],
  ['./scripts/ci.sh', GREEN, 'ok', ['passed']],
  // What only looks like a hidden failure.
  ['pytest || pytest', RED + GREEN, 'ok', ['passed']],
  ['pytest', RED + GREEN, 'ok', ['passed']],
  ['npm test', RED + GREEN, 'ok', ['passed']],
  ['cat ci.log && pytest', RED + GREEN, 'ok', ['passed']],
  ['cat ci.log; pytest | tail -1', RED + GREEN, 'ok', ['unknown']],
  ['set -o pipefail; pytest | tail -1', '', 'ok', ['passed']],
  ['pytest | tail -1', '', 'ok', ['unknown']],
  ['pytest | grep FAILED', '', 'no-match', ['unknown']],
  ['pytest && git push', GREEN, 'exit', ['passed']],
  ['cat ci.log | tail', RED, 'ok', []],
  ['gh run view 12 --log-failed', RED, 'ok', []],
  ['grep -r "pytest | tail" docs', RED, 'ok', []],
  ['git commit -m "npm test || true"', RED, 'ok', []],
  ['cat > run.sh <<"EOF"\npytest | tail\nEOF', RED, 'ok', []],
  ['pip install pytest | tail', RED, 'ok', []],
  ['uv add pytest', '', 'ok', []],
  ['pytest --collect-only | tail', RED, 'ok', []],
  ['python tests/generate_data.py', '', 'ok', []],
])('%j', (command, output, outcome, expected) => {
  expect(verdicts(command, output, outcome)).toEqual(expected)
})
