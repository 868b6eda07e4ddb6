import { expect, test } from 'vitest'
import { inOneLine } from './errors.ts'

test.each([
  ['It cannot be reached: ssh: Connection refused\n', 'It cannot be reached: ssh: Connection refused. Check.'],
  ['It cannot be reached: Permission denied.', 'It cannot be reached: Permission denied. Check.'],
  ['There is no folder /商店', 'There is no folder /商店. Check.'],
  ['无法连接机器 box：ssh: Connection refused', '无法连接机器 box：ssh: Connection refused。 Check.'],
])('the message %j does not run into its fix', (message, line) => {
  expect(inOneLine({ message, fix: 'Check.' })).toBe(line)
})
