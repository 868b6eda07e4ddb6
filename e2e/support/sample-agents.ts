import { dirname, join } from 'node:path'
import { AgentModel } from './agent-model.ts'
import { agentsCommand, RunningHerdr, write } from './running-herdr.ts'

/** A made-up shop and four agents at work on it, for the pictures in the manual. */

const FILES = {
  'tax.js': `export function taxOf(lines, rate) {
  let tax = 0
  for (const line of lines) {
    tax += Math.round(line.cents * rate)
  }
  return tax
}
`,
  'tax.test.js': `import assert from 'node:assert'
import test from 'node:test'
import { taxOf } from './tax.js'

test('an empty order has no tax', () => assert.equal(taxOf([], 0.2), 0))
test('tax is rounded once', () => assert.equal(taxOf([{ cents: 13 }, { cents: 13 }], 0.2), 5))
`,
  'package.json': '{ "type": "module" }\n',
  'scripts/checkout-tests': 'echo "Waiting for the test database..."\nuntil [ -e ~/go ]; do sleep 0.1; done\n',
}

const ROUNDED_ONCE = `export function taxOf(lines, rate) {
  const cents = lines.reduce((sum, line) => sum + line.cents, 0)
  return Math.round(cents * rate)
}
`
const INVOICES = `create table invoices (
  id integer primary key,
  order_id integer not null references orders,
  total_cents integer not null,
  tax_cents integer not null,
  issued_at text not null
);
`
const COUPONS = `export function discountOf(coupon, cents, now) {
  if (coupon.expiresAt < now) return 0
  if (cents < coupon.leastCents) return 0
  return Math.round(cents * coupon.share)
}
`

const bash = (command) => ['bash', { command }]
const save = (path, content) => ['write', { path, content }]
const LOOK = [bash('git ls-files'), bash('cat tax.js')]
const WAIT = bash('sh scripts/checkout-tests')

const TASKS = {
  'worker-tax': [
    'Round the tax once for each order.',
    [...LOOK, save('tax.js', ROUNDED_ONCE), bash('node tax.test.js')],
  ],
  'migrate-db': [
    'Add the invoices table.',
    [...LOOK, save('db/014-invoices.sql', INVOICES), bash('npm run migrate -- --apply')],
  ],
  'worker-coupons': ['Refuse expired coupons.', [...LOOK, save('coupons.js', COUPONS), WAIT]],
  'flaky-checkout': ['Find out why the checkout tests are flaky.', [...LOOK, bash('cat scripts/checkout-tests'), WAIT]],
}

const OPTIONS = {
  'worker-tax': ['--isolated', '--check', 'node tax.test.js'],
  'migrate-db': [],
  'worker-coupons': ['--no-wait'],
  'flaky-checkout': ['--no-wait'],
}

export async function startSampleAgents(sandbox) {
  const herdr = new RunningHerdr(sandbox)
  herdr.model = new AgentModel(Object.fromEntries(Object.values(TASKS).map(([prompt, calls]) => [prompt, () => calls])))
  for (const [name, text] of Object.entries(FILES)) write(join(herdr.repo, name), text)
  await herdr.setUp()
  sandbox.herdr = { PATH: `${dirname(process.execPath)}:/usr/bin:/bin` }
  for (const [name, [prompt]] of Object.entries(TASKS)) {
    await agentsCommand(sandbox, 'spawn', prompt, '--name', name, '--cwd', herdr.repo, ...OPTIONS[name])
  }
  return herdr
}
