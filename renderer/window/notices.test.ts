import { beforeEach, expect, test } from 'vitest'
import { problem } from '#shared/errors.ts'
import { age, tell, useNotices, warn, warnForNow, withdraw } from './notices.ts'

const shown = () => useNotices.getState().notices.map((notice) => notice.text ?? notice.problem.reason)

beforeEach(() => useNotices.setState({ notices: [] }))

test('a failure leaves once the user has had time to see it, and a lasting problem when it ends', () => {
  tell('Copied')
  warn(problem('pane-gone'))
  const end = warnForNow(problem('newer-data'))
  age(60_000, false)
  expect(shown()).toEqual(['pane-gone', 'newer-data'])
  age(60_000, true)
  expect(shown()).toEqual(['newer-data'])
  end()
  expect(shown()).toEqual([])
})

test('the same failure shows once, and is withdrawn when it stops being true', () => {
  for (const reason of ['herdr-stopped', 'pane-gone', 'herdr-stopped']) warn(problem(reason))
  expect(shown()).toEqual(['pane-gone', 'herdr-stopped'])
  withdraw(({ reason }) => reason === 'herdr-stopped')
  expect(shown()).toEqual(['pane-gone'])
})
