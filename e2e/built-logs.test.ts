import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { unzipSync } from 'fflate'
import { rawRows } from '#testing/faults.ts'
import { background, bash, LogBuilder, overdue, sendMessage, subagent } from '#testing/log-builder.ts'
import { expect, test } from './support/no-window.ts'
import { ROOT } from '#testing/sandbox.ts'
import { ordinary } from '#testing/sessions.ts'

/** Uses all that the builder can write. */
function builtLogs(): LogBuilder[] {
  const failure = { message: 'Busy', code: 'SERVER' }
  const log = ordinary({ id: 'built' })
  log.compact('So far.', 2, log.rows.findLast(({ type }) => type === 'assistant/message')!.seq as number)
  log.start('Go on.').step(subagent('built-child', 'Helper'))
  const child = log.child('built-child', 'Helper').step('Done.').end()
  log.event('request/header', { header: { config: { provider: 'deepseek-official', model: 'm' } }, reason: 'initial' })
  log.retry(failure).step({ calls: [background('make', 'bash-a'), overdue('make test', 'bash-b')] })
  log.step({ tool: 'run_code', args: { code: '' }, during: (id) => log.nested(id, bash('ls')) })
  log.step(bash('deploy', 'ok', { during: (id) => log.approval(id, 'allowed-once') })).end()
  log.settle('bash-a', 4).settle('bash-b', 'stopped')
  log.start().relay(child.id, 'Found it.').childEnded(child.id, 'completed', 'Done.')
  log.step(sendMessage(child.id, 'More.')).refusal(failure).end({ kind: 'error', error: failure })
  return [log, child, new LogBuilder({ id: 'built-fork' }).inherit(log).start('Again.').step(bash('sleep 9', null))]
}

/** The third sample is there to show damage. */
function soundSamples(): LogBuilder[] {
  const bytesOf = (name: string): Buffer => readFileSync(join(ROOT, 'resources/samples', name))
  const exported = unzipSync(bytesOf('invoice-rounding.zip'), { filter: ({ name }) => name.endsWith('.jsonl') })
  return [...Object.values(exported), bytesOf('stock-check.jsonl.zstd')].map((bytes) => {
    const [header, ...rows] = rawRows(Buffer.from(bytes))
    return Object.assign(new LogBuilder(header), { header, rows })
  })
}

test('DSH 0.2.1 accepts the logs that tests build and the samples, and refuses a wrong one', async ({
  sandbox,
  dsh,
}) => {
  const open = (log: LogBuilder) => {
    const { id, version, header } = log
    const address =
      header.origin === 'subagent'
        ? { kind: 'subagent', parentSessionId: header.parentSession, childSessionId: id, mode: 'continuable' }
        : { kind: 'session', sessionId: id }
    expect(version).toBe(4)
    sandbox.session(log)
    return dsh.result('session/page', { address, throughSeq: 0 })
  }
  for (const log of [...builtLogs(), ...soundSamples()]) expect((await open(log)).error, log.id).toBeUndefined()
  expect(await open(ordinary({ id: 'built-wrongly' }).end())).toMatchObject({ error: { code: 'gateway/internal' } })
})
