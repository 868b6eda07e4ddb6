import { zstdDecompressSync } from 'node:zlib'
import { bash, frame, LogBuilder } from './log-builder.ts'
import { StrictLog } from './mending.ts'
import { ordinary } from './sessions.ts'

/** The rows of a log, read without any of the product's code. */
export function rawRows(bytes) {
  let text = bytes[0] === 0x28 ? '' : bytes.toString()
  for (let at = text ? Infinity : 0; at < bytes.length;) {
    const { buffer, engine } = zstdDecompressSync(bytes.subarray(at), { info: true })
    text += Buffer.from(buffer).toString()
    at += engine.bytesWritten
  }
  return text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
}

/** What a second DSH writes on finding a call open. The first knows nothing of it, so its numbers do not move on. */
export function recoverAside(log, callId) {
  const { seq, turnNumber: turn, stepNumber: step } = log
  log.result(callId, { output: 'The tool call was interrupted.', error: 'TOOL_OUTCOME_UNKNOWN' })
  log
    .event('step/end', { turn, step })
    .event('turn/end', { turn, reason: { kind: 'interrupted' } })
    .event('session/end-seed')
  log.seq = seq
}

/** A side thread as the plugin left it: its descriptor is the last of what counts as inherited. */
export function misplacedThread(parent, id) {
  const log = new LogBuilder({ version: parent.version, id, cwd: parent.header.cwd, origin: 'subagent' })
  const model = { agentProvider: 'deepseek-official', agentModel: 'deepseek-v4-flash' }
  const descriptor = {
    ...model,
    version: parent.version === 0 ? 2 : 3,
    mode: 'continuable',
    provider: 'sidechat',
    label: 'Side: why?',
  }
  return log.inherit(parent, () => log.event('subagent/descriptor', descriptor)).turn('Why?', 'It was a minus.')
}

/** Each fault that a repair corrects. `bytes` has it, and `rows` are what a right copy holds. */
export function repairable(version) {
  const fault = (id, code, effect, changes, damage) => {
    const log = ordinary({ version, id }, StrictLog)
    const { bytes = log.zstd(), rows = log.rows } = damage(log)
    return { id, code, effect, changes, log, bytes, rows: JSON.parse(JSON.stringify([log.header, ...rows])) }
  }
  const ending = (tail) => (log) => ({ bytes: Buffer.concat([log.zstd(), tail]) })
  const unfinished = frame('{"type":"turn/start","seq":999,"time":1,"data":{"turn":3}}\n')
  return [
    fault('one-frame', 'wrong-framing', 'refused', ['reframe'], (log) => ({ bytes: frame(log.text()) })),
    fault('split-line', 'wrong-framing', 'loads', ['reframe'], (log) => {
      const [header, body] = log.text().split(/(?<=^.*\n)/)
      return { bytes: Buffer.concat([header, body.slice(0, 30), body.slice(30)].map(frame)) }
    }),
    fault('open-line', 'wrong-framing', 'refused', ['reframe'], (log) => ({
      bytes: Buffer.concat(
        log
          .text()
          .trimEnd()
          .split(/(?<=\n)/)
          .map(frame),
      ),
    })),
    fault('plain-text', 'wrong-framing', 'refused', ['compress'], (log) => ({ bytes: Buffer.from(log.text()) })),
    fault('torn', 'torn-tail', 'loads', ['cut-tail'], ending(unfinished.subarray(0, 20))),
    fault('zeroed', 'torn-tail', 'refused', ['cut-tail'], ending(Buffer.alloc(4096))),
    fault('blank-line', 'resaved', 'refused', ['drop-blank'], ending(frame('\n'))),
    fault('marked', 'resaved', 'refused', ['drop-mark'], (log) => ({
      bytes: Buffer.concat([frame(`\uFEFF${JSON.stringify(log.header)}\n`), ...log.frames().slice(1)]),
    })),
    fault('plugin-event', 'unknown-event', 'refused', ['mark-ignorable'], (log) => {
      const at = log.rows.length
      log.event('acme/note', { n: 1 }).turn('More.', 'Yes.')
      return { rows: log.rows.with(at, { ...log.rows[at], ignorable: true }) }
    }),
    fault('rewind', 'seq-break', 'refused', ['drop-recovery'], (log) => {
      let at
      const during = (callId) => {
        at = log.rows.length
        recoverAside(log, callId)
      }
      log.turn('Build it.', bash('make', 'built', { during }), 'It is built.')
      return { rows: log.rows.toSpliced(at, 4) }
    }),
  ].filter(({ id }) => version >= 3 || id !== 'plugin-event')
}
