/** Writes the sample sessions in resources/samples. They are made up: no model wrote them, and no command was run. */
import { createHash } from 'node:crypto'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import {
  bash,
  edit,
  exportZip,
  jobOutput,
  LogBuilder,
  overdue,
  subagent,
  type CallSpec,
  type HeaderSpec,
} from '#testing/log-builder.ts'

const RESOURCES = join(import.meta.dirname, '../resources')
const MODEL = { provider: 'deepseek-official', model: 'deepseek-v4-flash' }
const MORNING = Date.UTC(2026, 10, 17, 9, 12)

function session(header: HeaderSpec): LogBuilder {
  return new LogBuilder({ cwd: '/projects/billing', createdAt: MORNING, ...header })
}

function configure(log: LogBuilder, title: string): LogBuilder {
  return log
    .event('sandbox/mode', { mode: 'workspace-write' })
    .event('approval/policy', { policy: 'ask' })
    .event('model/selection', MODEL)
    .title(title)
}

function read(path: string, text: string, ms = 14): CallSpec {
  const lines = text.split('\n').map((line, index) => ({ number: index + 1, text: line }))
  return {
    tool: 'read',
    args: { file_path: path },
    output: text,
    meta: { path, offset: 1, lines, totalLines: lines.length },
    ms,
  }
}

const INVOICE = `import { rateFor } from './tax.ts'

export function invoiceTotal(lines: Line[], region: string): number {
  let total = 0
  for (const line of lines) {
    total += Math.round(line.cents * line.quantity * (1 + rateFor(region)))
  }
  return total
}`

const FAILED_TEST = `> billing@2.3.0 test
> node --test test/invoice.test.ts

✔ an empty invoice is free
✖ tax is rounded once
  AssertionError: 1079 == 1078
      at test/invoice.test.ts:18:10

ℹ pass 1
ℹ fail 1
[exit code: 1]`

const SMOKE = 'bash scripts/smoke.sh staging'
const SMOKE_FAILURE =
  'Checking staging...\n[stderr]\ncurl: (7) Failed to connect to billing-staging port 8443: Connection refused\n[exit code: 7]'

function findTheCause(log: LogBuilder): void {
  log.start('Some invoices are a cent too high. Find out why, and fix it.')
  log.message('Working directory: /projects/billing. Files outside it are read-only.', { kind: 'agent-instructions' })
  log.step({
    thinking: 'A one-cent error points at rounding. I will read the total and see who else rounds.',
    calls: [
      read('src/invoice.ts', INVOICE, 120),
      {
        tool: 'grep',
        args: { pattern: 'Math.round', path: 'src' },
        output: 'src/invoice.ts:6\nsrc/refund.ts:11',
        ms: 160,
      },
      {
        tool: 'read',
        args: { file_path: 'docs/rounding.md' },
        output: 'Error: cannot read "docs/rounding.md": not found',
        error: 'FS_NOT_FOUND',
      },
    ],
  })
  log.step(bash('npm test', FAILED_TEST, { ms: 1400 }))
  log.step({
    thinking: 'Each line is rounded, so the errors add up. Round the sum instead.',
    calls: [
      edit(
        'src/invoice.ts',
        INVOICE.split('\n').slice(3, 8).join('\n'),
        '  let total = 0\n  for (const line of lines) {\n    total += line.cents * line.quantity\n  }\n  return Math.round(total * (1 + rateFor(region)))',
      ),
    ],
  })
  log.step(bash('npm test', '✔ an empty invoice is free\n✔ tax is rounded once\n\nℹ pass 2\nℹ fail 0', { ms: 1300 }))
  log.step(
    'Tax was rounded **on every line**, so the half cents added up. It is now rounded once, on the total:\n\n```ts\nreturn Math.round(total * (1 + rateFor(region)))\n```\n\nBoth tests pass.',
  )
  log.end()
}

function askASubagent(log: LogBuilder): LogBuilder {
  const task = 'Read src/refund.ts and say whether it rounds tax on each line.'
  const answer = 'It rounds once, on the total.'
  log.wait(95_000).start('Do refunds have the same fault?')
  log.step(subagent('sample-refund-audit', 'Audit refunds', task))
  const child = log.child('sample-refund-audit', 'Audit refunds', task)
  child.step(read('src/refund.ts', 'export const refund = (cents: number): number => Math.round(cents)'))
  child.wait(2500).step(answer).end()
  log.step(bash('grep -rn "roundPerLine" src', '(no output)\n[exit code: 1]', { ms: 40 }))
  log.wait(child.time - log.time).childEnded(child.id, 'completed', answer)
  log.step('No. Refunds already round once.').end()
  return child
}

function recheckOldInvoices(log: LogBuilder, image: object): void {
  const todos = [
    { content: 'Recompute the last quarter', status: 'in_progress' },
    { content: 'Check the logo on the corrected invoices', status: 'pending' },
  ]
  const code =
    "for (const month of ['08', '09', '10']) {\n  await tools.bash({ command: `node scripts/recompute.ts 2026-${month}` })\n}"
  const during = (callId: string): void => {
    log.nested(callId, bash('node scripts/recompute.ts 2026-08', '14 invoices change', { ms: 500 }))
    log.nested(
      callId,
      bash(
        'node scripts/recompute.ts 2026-09',
        "[stderr]\nTypeError: Cannot read properties of null (reading 'region')\n[exit code: 1]",
        { ms: 300 },
      ),
    )
    log.nested(callId, bash('node scripts/recompute.ts 2026-10', '9 invoices change', { ms: 450 }))
  }
  const failure = { message: 'The service is busy', code: 'SERVER' }
  log.wait(240_000).start('How many invoices of the last quarter were affected?')
  log.event('request/header', { header: { config: MODEL }, reason: 'initial' }).retry(failure)
  log.step({ tool: 'todo_write', args: { todos } })
  log.step({
    tool: 'run_code',
    args: { description: 'Recompute three months', code },
    output: 'Ran 3 commands.',
    during,
  })
  log.step({
    tool: 'read_image',
    args: { file_path: 'assets/logo.png' },
    output: [{ type: 'image', attachment: image }],
  })
  log.step(
    '| Month | Invoices |\n|---|---|\n| August | 14 |\n| September | unknown |\n| October | 9 |\n\nSeptember stopped at an invoice that has no `region`.',
  )
  log.end()
}

function deploy(log: LogBuilder): void {
  const asking = (outcome: string, reason: string) => (callId: string) => void log.approval(callId, outcome, reason)
  log.wait(60_000).turn(
    'Deploy it to staging and check that it answers.',
    bash('bash scripts/deploy.sh staging', 'Deployed 2.3.1', {
      ms: 2200,
      during: asking('allowed-once', 'The deployment needs the network.'),
    }),
    overdue('bash scripts/wait-ready.sh', 'bash-ready', 'Waiting for the database', 3000),
    {
      ...jobOutput('bash-ready', '[stderr]\nerror: the database did not come up', 'completed, exit code: 2'),
      during: () => void log.wait(2400).settle('bash-ready', 2),
    },
    bash(SMOKE, SMOKE_FAILURE, { ms: 400 }),
    bash('bash scripts/restart-db.sh', 'Error: the user rejected this call', {
      error: true,
      during: asking('rejected', 'This restarts a shared database.'),
    }),
    bash(SMOKE, SMOKE_FAILURE, { ms: 380 }),
    'The build is deployed, but staging refuses connections because its database is down. I did not restart it, as you asked.',
  )
}

function invoiceRounding(): Buffer {
  const logo = readFileSync(join(RESOURCES, 'icon.png'))
  const attachmentId = `sha256:${createHash('sha256').update(logo).digest('hex')}`
  const log = configure(session({ id: 'sample-invoice-rounding' }), 'Invoices are a cent too high')
  findTheCause(log)
  const side = session({ id: 'sample-side-thread', createdAt: log.time + 30_000, origin: 'subagent' }).inherit(log)
  side.event('subagent/descriptor', {
    version: 3,
    mode: 'continuable',
    provider: 'sidechat',
    label: 'Side: round half to even?',
  })
  side.turn(
    'Should we round half to even instead?',
    'Only if your tax office asks for it. Most ask for half up, which is what `Math.round` does for positive sums.',
  )
  const child = askASubagent(log)
  recheckOldInvoices(log, { attachmentId, mediaType: 'image/png', name: 'logo.png' })
  deploy(log)
  return exportZip([log, child, side], { [`media/${attachmentId}.png`]: logo })
}

/** In Chinese, with a compaction, a crash and a restart. */
function stockCheck(): Buffer {
  const log = configure(
    session({ id: 'sample-stock-check', cwd: '/projects/warehouse', createdAt: MORNING - 86_400_000 }),
    '核对库存',
  )
  const first = log.seq + 1
  log.turn(
    '核对一下昨天的库存。',
    bash(
      'python check.py --day yesterday',
      '[stderr]\nTraceback (most recent call last):\n  File "check.py", line 31, in <module>\nValueError: SKU-311 的库存为负数\n[exit code: 1]',
      { ms: 900 },
    ),
    '有一项库存为负数：**SKU-311**。',
  )
  log.wait(40_000).compact('SKU-311 的库存为负数，尚未修正。', first, log.seq - 3)
  log
    .start('重新导入入库记录，再核对一次。')
    .step(bash('python import.py receipts.csv', undefined, { id: 'import', output: null }))
  log
    .result('import', {
      output: 'The call was interrupted, and its outcome is not known.',
      error: 'TOOL_OUTCOME_UNKNOWN',
    })
    .end({ kind: 'interrupted' })
  log.wait(600_000).event('session/end-seed')
  log.turn(
    '刚才断电了，现在库存对吗？',
    bash('python check.py --day yesterday', '412 项全部一致', { ms: 850 }),
    '导入在断电前已经完成，412 项库存全部一致。',
  )
  return log.zstd()
}

/** Ends in a model error, and has a damaged frame and a torn tail. */
function releaseNotes(): Buffer {
  const log = configure(
    session({ id: 'sample-release-notes', createdAt: MORNING - 3 * 86_400_000 }),
    'Release notes for 2.3',
  )
  log.turn(
    'List what changed since 2.2.',
    bash('git log --oneline v2.2..HEAD', 'a41c9e2 Add credit notes\n7be0d13 Speed up PDF export', { ms: 300 }),
    'Two changes: credit notes, and a faster PDF export.',
  )
  const failure = { message: 'Insufficient Balance', code: 'QUOTA' }
  log.wait(20_000).start('Write them up for customers.').refusal(failure).end({ kind: 'error', error: failure })
  log.wait(1000).title('Release notes')
  const frames = log.frames()
  frames[3]![frames[3]!.length - 1]! ^= 1
  return Buffer.concat(frames).subarray(0, -30)
}

writeFileSync(join(RESOURCES, 'samples/invoice-rounding.zip'), invoiceRounding())
writeFileSync(join(RESOURCES, 'samples/stock-check.jsonl.zstd'), stockCheck())
writeFileSync(join(RESOURCES, 'samples/release-notes.jsonl.zstd'), releaseNotes())
