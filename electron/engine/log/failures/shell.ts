/** How a shell command ended. The log has no exit code field, only the markers that DSH prints after the output. */
export interface ShellEnd {
  kind: 'nonzero-exit' | 'signal' | 'timeout' | 'shell-exited' | 'timeout-or-oom' | 'stopped'
  exitCode?: number
  signal?: string
  timeoutMs?: number
}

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

/** Whether DSH, not the command, printed this line. */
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
  if (!/[\]).]$/.test(tail)) return undefined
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

const SEARCH = /^(?:\S*[/\\])?(?:[ef]?grep|rg|ag|ack|pgrep|findstr|git(?: -C \S+)? grep)(?:\.exe)?(?:\s|$)/
const CHANGE_DIRECTORY = /^cd\s/

/** Whether a command's exit status is that of a search, for which 1 means "nothing found". */
export function isSearch(command: string): boolean {
  const unquoted = command.slice(0, 4096).replace(/\\.|'[^']*'|"(?:\\.|[^"\\])*"/gs, '_')
  const lastStatement = unquoted.trim().replace(/;$/, '').split(/[;\n]/).at(-1)!
  // In `a && b` either side can be the silent one, so each must be a search. A pipeline has its last stage's status.
  const stages = lastStatement
    .split(/&&|\|\|/)
    .map((pipeline) => pipeline.split('|').at(-1)!.trim())
    .map((stage) => stage.replace(/^(?:\w+=\S*\s+)+/, ''))
    .filter((stage) => !CHANGE_DIRECTORY.test(stage))
  return stages.length > 0 && stages.every((stage) => SEARCH.test(stage))
}

export function printedNothing(text: string): boolean {
  return text.length < 200 && text.split(/\r?\n/).every((line) => line.trim() === '' || isMarker(line))
}
