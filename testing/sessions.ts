import { bash, edit, LogBuilder } from './log-builder.ts'

/** Two turns with a failure that later passes. */
export function ordinary(header = {}, Builder = LogBuilder) {
  return new Builder(header)
    .title('Fix the total')
    .turn(
      'The total is wrong. 总额不对。',
      {
        thinking: 'I should run the tests before anything else.',
        calls: [bash('npm test', 'AssertionError: 2 == 3\n[exit code: 1]')],
      },
      edit('src/total.js', 'a - b', 'a + b'),
      bash('npm test', 'all pass'),
      'It subtracted where it should have added.',
    )
    .wait(60_000)
    .turn('Thanks.', 'You are welcome, any time.')
}

const WORDS =
  `cart total price tax order stock invoice refund coupon ledger queue retry parse build deploy schema index cache
  token session 库存 订单 价格 核对 the a of to and in is it for on with that`.split(/\s+/)

/** A working session of about so many events, or so many turns: reads, edits and tests, some of which fail. A seed fixes its words. */
export function longSession({ events, turns, seed = 1, ...header }) {
  let state = seed
  const random = (below) => (state = (state * 48_271) % 2_147_483_647) % below
  const words = (count) => Array.from({ length: count }, () => WORDS[random(WORDS.length)]).join(' ')
  const code = (lines) =>
    Array.from({ length: lines }, () => `const ${WORDS[random(20)]}${random(5000)} = '${words(4)}'`).join('\n')

  const log = new LogBuilder(header).title(words(4))
  while (turns === undefined ? log.seq < events : log.turnNumber < turns) {
    const path = `src/${WORDS[random(20)]}${random(400)}.js`
    const check = `node --test ${path}`
    const failure = bash(check, `${code(3)}\nAssertionError: ${random(9000)} == ${random(9000)}\n[exit code: 1]`, {
      ms: 400,
    })
    log
      .wait(random(20_000))
      .turn(
        words(14),
        { thinking: words(30), calls: [{ tool: 'read', args: { file_path: path }, output: code(25), ms: 220 }] },
        ...(random(3) === 0 ? [failure] : []),
        { text: words(10), calls: [edit(path, code(2), code(3))] },
        bash(check, code(5), { ms: 300 + random(2000) }),
        words(50),
      )
  }
  return log
}
