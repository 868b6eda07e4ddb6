import { appendFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { bash, LogBuilder } from '#testing/log-builder.ts'
import { problemOf, sandbox } from '#testing/reading.ts'
import { ordinary } from '#testing/sessions.ts'
import { redactText, redactValue } from './redact.ts'
import { reportFile } from './report-file.ts'
import { printReport } from './report.ts'

function report(content, options = {}) {
  const path = sandbox().file('log', content instanceof LogBuilder ? content.zstd() : content)
  return reportFile({ path }, { limit: 20, salvage: false, ...options })
}

test('with no calls asked for, the counts and the samples of failures remain', async () => {
  const built = new LogBuilder()
  for (let turn = 0; turn < 12; turn++)
    built.turn('Go.', bash('make', '[exit code: 2]'), bash('x', 'no', { error: true }))
  const { calls, errors, processFailures, omissions } = await report(built, { limit: 0 })
  expect([calls.length, errors.length, processFailures.length]).toEqual([0, 10, 10])
  expect(omissions).toEqual({ calls: 24, errors: 2, processFailures: 2, outputBound: false })
})

test('it stays within 64 KiB by dropping the oldest calls', async () => {
  const built = new LogBuilder()
  for (let turn = 0; turn < 100; turn++) built.turn('Go.', bash(`echo ${'长'.repeat(900)}`, '长'.repeat(2000)))
  const result = await report(built, { limit: 100 })
  expect(Buffer.byteLength(printReport(result))).toBeLessThanOrEqual(65_536)
  expect(result.calls.at(-1).turn).toBe(100)
  expect(result.omissions).toMatchObject({ calls: 100 - result.calls.length, outputBound: true })
})

test('it holds no conversation, also where that passes through a tool', async () => {
  const built = new LogBuilder().title('PRIVATE title').turn(
    'PRIVATE prompt',
    { thinking: 'PRIVATE thought', text: 'PRIVATE answer', calls: [bash('ls')] },
    { tool: 'subagent', args: { description: 'Audit', prompt: 'PRIVATE task' }, output: 'PRIVATE reply' },
    { tool: 'ask_user_question', args: { questions: [{ question: 'PRIVATE question' }] }, output: 'PRIVATE choice' },
    { tool: 'exit_plan_mode', args: { plan: 'PRIVATE plan' }, output: 'Error: their feedback: PRIVATE', error: true },
    { tool: 'job_output', args: { job_id: 'j1' }, output: 'PRIVATE reply from the background' },
    {
      tool: 'run_code',
      args: { code: "return tools.subagent({ prompt: 'PRIVATE task' })" },
      output: 'PRIVATE reply',
    },
  )
  const result = await report(built)
  expect(result.calls).toHaveLength(6)
  expect(printReport(result)).not.toContain('PRIVATE')
})

test('a call id is kept, however random it looks', async () => {
  const id = 'call_00_Zq8Xv2LmN4pR7sT1uW9yB3dF'
  expect((await report(new LogBuilder().turn('Go.', bash('ls', 'ok', { id })))).calls[0].callId).toBe(id)
})

test.each([
  ['SESSION_ZSTD_INVALID', () => ordinary().zstd().subarray(0, -3)],
  ['SESSION_JSON_INVALID', () => `${ordinary().text()}{"type":`],
  [
    'SESSION_UTF8_INVALID',
    () => Buffer.from(ordinary().text().replace('Thanks', 'Th\x01nks')).map((byte) => (byte === 1 ? 0xff : byte)),
  ],
])('a log that is not whole fails with %s, unless it is salvaged', async (code, content) => {
  expect(await problemOf(report(content()))).toMatchObject({ code })
  expect(await report(content(), { salvage: true })).toMatchObject({ complete: false, counts: { toolCalls: 3 } })
})

test('a file that changes while it is read does not pass for complete', async () => {
  const path = sandbox().file('log', ordinary().text())
  const whileGrowing = (salvage) => {
    const result = reportFile({ path }, { limit: 20, salvage })
    appendFileSync(path, '\n')
    return result
  }
  expect(await problemOf(whileGrowing(false))).toMatchObject({ code: 'SESSION_SOURCE_CHANGED' })
  expect(await whileGrowing(true)).toMatchObject({ complete: false })
})

describe('redaction', () => {
  const filler = 'a1b2c3d4e5f6a7b8c9d0a1b2c3d4e5f6'

  test.each([
    `sk-${filler}`,
    `ghp_${filler}`,
    `AKIA${'B'.repeat(16)}`,
    `curl -H "Authorization: Bearer ${filler}"`,
    'export DB_PASSWORD=hunter22',
    '{"api_key": "hunter22"}',
    'psql postgres://app:hunter22@db/shop',
    'deploy --token hunter22',
    'DB_PASS=hunter22',
    'MYSQL_PWD=hunter22 mysql',
    'SECRETKEY=hunter22',
    "PASSWORD='$x;hunter22'",
    'password            = hunter22',
    'docker login -u me -p hunter22',
    'redis-cli -a hunter22 ping',
    'aws configure set aws_secret_access_key hunter22',
    "ALTER USER app PASSWORD 'hunter22'",
    'echo hunter22 | sudo -S make install',
    'curl -b "sid=hunter22" https://example.com',
    'postgres://app:hun/ter22@db',
    '<password>hunter22</password>',
    'machine example.com login me password hunter22',
    'curl -u admin:hunter22 https://example.com',
    'Zq8Xv2LmN4pR7sT1uW9yB3dF6hJ0kC5e',
    `sk-\x1b[1m${filler}`,
    `"appKey": "${filler}"`,
    `APP_KEY=base64:${filler}`,
    `https://maps.example.com/geo?key=${filler}`,
    `https://${filler}@example.com/a.git`,
    `my api key is ${filler}`,
    `我的key是${filler}`,
    `whsec_${filler}`,
    'https://example.com/bot/v2/hook/9f86d081-884c-7d65-9a2f-eaa0c55ad015',
    `client-key-data: ${btoa('-----BEGIN RSA PRIVATE KEY-----'.repeat(20))}`,
    'Server=db;Uid=sa;Pwd=letmein;',
    '{"pass":"hunter22"}',
    'password := "hunter22"',
    'password: str = "hunter22"',
    'os.environ["API_KEY"] = "hunter22"',
    "define('DB_PASSWORD', 'hunter22');",
    "apiKey: process.env.KEY || 'letmein',",
    'password = SecretStr("hunter22")',
    'auth=("admin", "hunter22")',
    'ENV DB_PASSWORD hunter22',
    '**Password:** hunter22',
    '| password | hunter22 |',
    '密码 hunter22',
    '<add key="Password" value="hunter22"/>',
    'PASSWORD=p$1x9zz',
    'password: correct.horse',
    'password: Summer(2024)',
    'POSTGRES_PASSWORD: password',
    'user:hunter22@tcp(db:3306)/app',
    'mongosh -u me -p hunter22',
    'Zq8XZ2LmN4pq7sT1uL9yB3dq',
    'Zq8XZ2Lm-4pq7sT1uL9yB3dq',
    'Zq8XZ2Lm/4pq7sT1uL9yB3dq',
    'Zq8XZ2Lm_4pq7sT1uL9yB3dq',
  ])('takes out the line that holds %j', (secret) => {
    expect(redactText(`before\n${secret}\nafter`).text).toBe('before [redacted: possible credential] after')
  })

  test.each([
    'git checkout 4f2a9c1e8b7d6a5f4e3d2c1b0a9f8e7d6c5b4a39',
    'session-983e1062-c0a8-42c8-8331-05201e263911',
    'export TOKEN=$DEPLOY_TOKEN',
    'SyntaxError: Unexpected token: punc (})',
    'GET http://localhost:8080/users/a@example.com',
    'tests: 3 pass, 1 fail',
    'The password is wrong.',
    '密码是错的',
    'SyntaxError: Unexpected token in src/parser.js',
    'cat packages/session-persistence-jsonl/src/index.ts',
    'at /Users/Bob/Projects/MyApp2/node_modules/webpack/lib/Compiler.js:12',
    'max_tokens: 4096',
    'const token = await getToken()',
    'function login(user: string, password: string): void {',
    'apiKey: process.env.API_KEY,',
    'api_key = os.environ["API_KEY"]',
    'self.password = password',
    'token_count = 1234',
    'tokens.map(token => token.text)',
    'Token::Ident(name) => {',
    "credentials: 'include',",
    'authorization: `Bearer ${token}`,',
    'API_KEY=your_api_key_here',
    'postgres://app:${PASSWORD}@db/shop',
    'PWD=/work/shop',
    'npm_config_user_agent_value',
    'grep -rn login src && mkdir -p out',
  ])('leaves %j', (text) => {
    expect(redactText(text).text).toBe(text)
  })

  test('a value is hidden where its name stands beside it', () => {
    expect(redactText('- name: DB_PASSWORD\n  value: hunter22').text).not.toContain('hunter22')
    expect(redactValue({ name: 'DB_PASSWORD', value: 'hunter22' }).value.value).toBe('[redacted]')
  })

  test('a line after a colon is a value only where a bare name stands before it', () => {
    expect(redactText('db_password:\n  hunter22').text).not.toContain('hunter22')
    expect(redactText("const apiKey =\n  'hunter22'").text).not.toContain('hunter22')
    expect(redactText('if not token:\n  return').text).toContain('return')
  })

  test('a private key goes, even without its end', () => {
    expect(redactText('-----BEGIN RSA PRIVATE KEY-----\nabc\ndef').text).toBe('[redacted: private key]')
  })

  test('a credential across the cut leaves no part behind', () => {
    expect(redactText(`${'x '.repeat(505)}\nsk-${filler}`).text).not.toContain('sk-')
  })

  test('values are hidden by their key, and bounded in depth', () => {
    const { value, truncated } = redactValue({ env: { apiKey: 'x' }, deep: [[[[[[[[1]]]]]]]] })
    expect(value).toEqual({ env: { apiKey: '[redacted]' }, deep: [[[[[['[omitted: value limit]']]]]]] })
    expect(truncated).toBe(true)
  })
})
