/** Measures programs from outside. */
import assert from 'node:assert'
import { spawnSync } from 'node:child_process'
import { join } from 'node:path'

const READERS = join(import.meta.dirname, 'readers.ts')
const PRINT_USAGE = 'data:text/javascript,process.on("exit",()=>console.error(JSON.stringify(process.resourceUsage())))'

/** By the nearest rank. */
export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1]
}

export const median = (values) => percentile(values, 0.5)

/** The median of each figure of some runs. */
export function medians(runs) {
  return Object.fromEntries(Object.keys(runs[0]).map((key) => [key, median(runs.map((run) => run[key]))]))
}

/** Takes the measurements in turn, round after round, so that a change in the machine's load falls on all alike. */
export function inTurns(rounds, measures) {
  const results = Array.from({ length: rounds }, () => measures.map((measure) => measure()))
  return measures.map((_, index) => medians(results.map((round) => round[index])))
}

/** Runs a Node program that prints JSON. Its time is from start to exit. */
export function runNode(args, env, input) {
  const start = performance.now()
  const options = { env, input, encoding: 'utf8' }
  const { status, stdout, stderr } = spawnSync(process.execPath, ['--import', PRINT_USAGE, ...args], options)
  const ms = performance.now() - start
  assert.equal(status, 0, stderr)
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(stderr.trim().split('\n').at(-1))
  return { output: JSON.parse(stdout), ms, cpuMs: (userCPUTime + systemCPUTime) / 1000, peakMb: maxRSS / 1024 }
}

/** Runs any program with no network, from start to exit. It needs bubblewrap and GNU time. */
export function runOffline(command, env) {
  const start = performance.now()
  const args = ['--unshare-net', '--dev-bind', '/', '/', 'time', '-f', '%M', ...command]
  const { status, stdout, stderr } = spawnSync('bwrap', args, { env, encoding: 'utf8' })
  const ms = performance.now() - start
  assert.equal(status, 0, stderr)
  return { output: stdout, ms, peakMb: Number(stderr.trim().split('\n').at(-1)) / 1024 }
}

/** The readers time themselves, without their start. */
export function runDsh({ env, places }, log) {
  const { output, peakMb } = runNode([READERS, 'dsh'], env, JSON.stringify([join(places.home, 'sessions'), log.id]))
  assert(output.count >= log.seq, "DSH's reader did not read the whole log")
  return { ...output, peakMb }
}

export function runBaseline({ env }, paths) {
  return runNode([READERS, 'baseline'], env, JSON.stringify(paths)).output
}
