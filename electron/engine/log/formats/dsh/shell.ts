import type { ShellEnd } from '../../events/event.ts'

/** The log has no field for an exit code, only the markers that DSH prints after a command's output. */

const EXIT = /^\[(?:exit code:|Command finished with exit code) (-?\d+|null)\]$/
const SIGNAL = /^\[killed by signal: (\w+)\]$/
const SHELL_ENDED = /^\[shell (?:exited(?:: code (-?\d+))?|killed by signal: (\w+))\]$/
const TIMED_OUT = /^\[timed out after (\d+)ms\]$/
const STOPPED = /^\[stopped: .*\]$/
const MOVED_TO_BACKGROUND = /^\[still running after \d+ms; moved to background job (\S+)\]$/
const JOB_MARKER =
  /^(?:\[status: .*\]$|\(no new output\)$|started background job |The command keeps running in the background)/
const RESET = /^The persistent (?:bash|pwsh) shell was reset; the next /
const TIMEOUT_INTRO = /^Your command timed out after (\d+(?:\.\d+)?) seconds or experienced an OOM error\./
/** Follows the markers of an oversized result. */
const SPILL_NOTICE = /^\(.*Full formatted result stored at: /
const OTHER_MARKER = /^(?:\[stderr\]|\(no output\)|\[Command timed out or OOM\]|\[output truncated; .*\])$/
const SANDBOX_HINT = /^\[sandbox: escalation available/

const MARKERS = [
  EXIT,
  SIGNAL,
  SHELL_ENDED,
  TIMED_OUT,
  RESET,
  TIMEOUT_INTRO,
  SPILL_NOTICE,
  OTHER_MARKER,
  SANDBOX_HINT,
  MOVED_TO_BACKGROUND,
  JOB_MARKER,
]
const TAIL_CHARS = 4096

export function isMarker(line: string): boolean {
  return MARKERS.some((marker) => marker.test(line))
}

/** The job that a command became when it outlasted its time-out. Advice, and a note on a long output, can follow the marker. */
export function movedToJob(text: string): string | undefined {
  const tail = text.slice(-TAIL_CHARS)
  if (!tail.includes('[still running')) return undefined
  const lines = tail.split(/\r?\n/).filter((line) => line !== '' && !SPILL_NOTICE.test(line))
  return lines.slice(-2).flatMap((line) => MOVED_TO_BACKGROUND.exec(line)?.[1] ?? [])[0]
}

/** Reads the markers at the end of a shell result. Undefined means that they report no failure. */
export function shellEnd(text: string): ShellEnd | undefined {
  const tail = text.slice(-TAIL_CHARS).trimEnd()
  // Every result comes here, and few end in a marker.
  if (!/^(?:[[(]|The persistent )/.test(tail.slice(tail.lastIndexOf('\n') + 1))) return undefined
  const lines = tail.split(/\r?\n/).filter(Boolean)
  const take = (marker: RegExp): RegExpExecArray | null => {
    const match = marker.exec(lines.at(-1) ?? '')
    if (match) lines.pop()
    return match
  }

  take(SPILL_NOTICE)
  const intro = take(RESET) && TIMEOUT_INTRO.exec(text)
  if (intro) return { kind: 'timeout-or-oom', timeoutMs: Number(intro[1]) * 1000 }

  const shell = take(SHELL_ENDED)
  const signal = shell ? shell[2] : take(SIGNAL)?.[1]
  const code = shell ? shell[1] : signal ? undefined : take(EXIT)?.[1]
  const exitCode = Number(code) || undefined
  const status = signal ? { signal } : exitCode ? { exitCode } : {}
  if (take(STOPPED)) return { kind: 'stopped', ...status }
  const timeout = take(TIMED_OUT)
  if (timeout) return { kind: 'timeout', ...status, timeoutMs: Number(timeout[1]) }
  if (!signal && !exitCode) return undefined
  return { kind: shell ? 'shell-exited' : signal ? 'signal' : 'nonzero-exit', ...status }
}
