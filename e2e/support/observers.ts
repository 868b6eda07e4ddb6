import { execFileSync } from 'node:child_process'

/** The command lines of every process that has to do with watching this terminal of herdr's. */
export function observersOf(terminalId) {
  const all = execFileSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8' }).split('\n')
  return all.filter((line) => line.includes('observe') && line.includes(terminalId))
}
