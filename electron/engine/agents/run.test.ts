import { expect, onTestFinished, test } from 'vitest'
import { run } from './run.ts'

test.each([
  ['waits for it', 'wait', null],
  ['ignores the signal', 'trap "" TERM; wait', null],
  ['has left it behind', 'exit 0', 0],
])('the time-out holds while a grandchild keeps the pipe, and the child %s', async (_how, script, status) => {
  const ran = await run(['sh', '-c', `sleep 600 & echo $!; ${script}`], { timeoutMs: 1000 })
  const grandchild = Number.parseInt(String(ran.stdout))
  onTestFinished(() => void process.kill(grandchild))
  expect([ran.status, process.kill(grandchild, 0)]).toEqual([status, true])
})
