import { AGENT_ERRORS } from './agent-errors.ts'
import { HARNESS_ERRORS } from './harness-errors.ts'
import { PLUGIN_ERRORS } from './plugin-errors.ts'
import { LIMITS, type Bound } from './limits.ts'
import { REPAIR_ERRORS } from './repair-errors.ts'
import { SETTINGS_ERRORS } from './settings-errors.ts'
import { fill } from './text.ts'

const PICK_A_LOG = 'Choose a session.jsonl or session.jsonl.zstd file, or a ZIP made by /export in DSH.'

/** Everything that can go wrong. Programs match on `code`; several reasons can share one. */
export const ERRORS = {
  ...HARNESS_ERRORS,
  ...AGENT_ERRORS,
  ...REPAIR_ERRORS,
  ...PLUGIN_ERRORS,
  ...SETTINGS_ERRORS,
  'empty-file': {
    code: 'SESSION_SOURCE_INVALID',
    message: '{{name}} is empty.',
    fix: 'If it is still being copied or downloaded, wait for that and open it again.',
  },
  picture: { code: 'SESSION_SOURCE_INVALID', message: '{{name}} is a picture, not a DSH log.', fix: PICK_A_LOG },
  'other-format': {
    code: 'SESSION_SOURCE_INVALID',
    message: '{{name}} is a {{format}} file, not a DSH log.',
    fix: 'If it is an archive that holds a log, unpack it first.',
  },
  'utf-16': {
    code: 'SESSION_SOURCE_INVALID',
    message: '{{name}} is saved as UTF-16, and a DSH log is UTF-8.',
    fix: 'Open the original file, or save this one again as UTF-8.',
  },
  'other-json': {
    code: 'SESSION_SOURCE_INVALID',
    message: '{{name}} is JSON, but not a DSH log, which has one session event on each line.',
    fix: PICK_A_LOG,
  },
  'not-a-log': {
    code: 'SESSION_SOURCE_INVALID',
    message: '{{name}} holds no DSH session header and no session events.',
    fix: PICK_A_LOG,
  },
  'other-zip': {
    code: 'SESSION_SOURCE_INVALID',
    message: '{{name}} is a ZIP, but not a DSH export: it holds no session log.',
    fix: PICK_A_LOG,
  },
  'broken-zip': {
    code: 'SESSION_SOURCE_INVALID',
    message: '{{name}} is a ZIP that cannot be read: {{detail}}',
    fix: 'The download may be incomplete. Export or download it again.',
  },
  'several-logs': {
    code: 'SESSION_SOURCE_INVALID',
    message: '{{name}} holds {{files, number}} logs that could be meant: {{detail}}',
    fix: 'Choose one with --entry and its path or session id, or open the ZIP in the window, which takes them all.',
  },
  'no-such-entry': {
    code: 'SESSION_SOURCE_INVALID',
    message: '{{name}} holds no log of that name. It has {{files, number}}: {{detail}}',
    fix: '"dsh-companion check --json" on the ZIP lists them all.',
  },
  'logs-skipped': {
    code: 'ZIP_ENTRIES_SKIPPED',
    message: 'Only the exported session of {{name}} was taken. Other logs in it ({{files, number}}): {{detail}}',
    fix: 'Choose another with --entry and its path or session id.',
  },
  'files-skipped': {
    code: 'ZIP_ENTRIES_SKIPPED',
    message:
      'Files in {{name}} that are not logs, or that a newer log replaces, were skipped ({{files, number}}): {{detail}}',
    fix: 'If you need one of them, unpack it and open it by itself.',
  },
  'not-a-file': { code: 'SESSION_SOURCE_INVALID', message: '{{name}} is not a regular file.', fix: PICK_A_LOG },
  link: {
    code: 'SESSION_SOURCE_INVALID',
    message: '{{name}} is a symbolic link.',
    fix: 'Give the path of the file that it points to.',
  },
  'empty-folder': { code: 'SESSION_SOURCE_INVALID', message: 'The folder {{name}} holds no logs.', fix: PICK_A_LOG },
  'missing-file': {
    code: 'SESSION_SOURCE_UNREADABLE',
    message: '{{name}} does not exist.',
    fix: 'Check the path. The file may have been moved or deleted.',
  },
  unreadable: {
    code: 'SESSION_SOURCE_UNREADABLE',
    message: '{{name}} cannot be read: {{detail}}',
    fix: 'Check that you are allowed to read the file.',
  },
  changed: {
    code: 'SESSION_SOURCE_CHANGED',
    message: '{{name}} changed while it was being read.',
    fix: 'Wait until the session is idle, or add --salvage to report what was read.',
  },
  limit: {
    code: 'SESSION_LIMIT',
    message: 'The log is past the limit {{bound}}, which is {{max, number}}.',
    fix: 'A real session is unlikely to be this large. Check that the file is the one you meant.',
  },
  'bad-limit': {
    code: 'SESSION_LIMIT_INVALID',
    message: '--limit must be a whole number from {{min}} to {{max}}.',
    fix: 'Leave it out to get the default.',
  },
  zstd: {
    code: 'SESSION_ZSTD_INVALID',
    message: 'Zstandard frame {{frame}} is damaged or cut short.',
    fix: 'Add --salvage to report what is readable, or open the file in the window.',
  },
  utf8: {
    code: 'SESSION_UTF8_INVALID',
    message: 'Line {{line}} is not valid UTF-8.',
    fix: 'Add --salvage to report what is readable, or open the file in the window.',
  },
  json: {
    code: 'SESSION_JSON_INVALID',
    message: 'Line {{line}} is not a JSON event.',
    fix: 'Add --salvage to report what is readable, or open the file in the window.',
  },
  'session-gone': {
    code: 'SESSION_NOT_FOUND',
    message: 'This session is no longer there.',
    fix: 'Its file was deleted, or its folder was removed in Settings. Choose another session.',
  },
  'row-gone': {
    code: 'SESSION_NOT_FOUND',
    message: 'This row is no longer in the log.',
    fix: 'The file was rewritten. Choose another row.',
  },
  'partly-read': {
    code: 'CANCELLED',
    message: 'This needs the whole log, and reading it was cancelled.',
    fix: 'Choose "Read on" above the timeline.',
  },
  'too-long-to-share': {
    code: 'SESSION_LIMIT',
    message: 'As Markdown this is longer than {{max, number}} characters.',
    fix: 'Leave out the tool calls, or copy single rows.',
  },
  'stale-logs': {
    code: 'LOGS_MAY_BE_STALE',
    message: 'DSH keeps the sessions in {{name}} in a database, so the logs there may be out of date.',
    fix: 'Export a session with /export in DSH, and drop the ZIP on the window.',
  },
  'not-saved': {
    code: 'STORAGE_FAILED',
    message: '{{name}} could not be saved: {{detail}}',
    fix: 'Check that the disk has space and that you may write to the folder.',
  },
  'import-cut-short': {
    code: 'STORAGE_FAILED',
    message: 'The app stopped while it was importing {{name}}, so no copy was kept.',
    fix: 'Open the file again. It has not been changed.',
  },
  'newer-data': {
    code: 'DATA_TOO_NEW',
    message: '{{name}} was written by a newer DSH Companion, so this version leaves it alone.',
    fix: 'Update DSH Companion.',
  },
  'thread-stopped': {
    code: 'ENGINE_STOPPED',
    message: 'The part of the app that reads logs stopped unexpectedly.',
    fix: 'Try again. If one log causes this every time, please report it.',
  },
  'no-electron': {
    code: 'ELECTRON_MISSING',
    message: 'The window needs Electron, which could not be loaded: {{detail}}',
    fix: 'Run "npx install-electron" with a network connection. The commands work without it.',
  },
  'old-node': {
    code: 'NODE_TOO_OLD',
    message: 'This is Node {{name}}, and the command line needs Node {{min}} or later.',
    fix: 'Install a current Node.',
  },
  usage: { code: 'CLI_USAGE', message: '{{detail}}', fix: 'See dsh-companion --help.' },
  cancelled: { code: 'CANCELLED', message: 'Cancelled.', fix: 'Nothing was changed.' },
  unexpected: {
    code: 'UNEXPECTED_ERROR',
    message: 'Something went wrong: {{detail}}',
    fix: 'Try again. If it keeps happening, please report it.',
  },
} as const

export type Reason = keyof typeof ERRORS
export type ErrorCode = (typeof ERRORS)[Reason]['code']

export interface Details {
  name?: string
  detail?: string
  format?: string
  bound?: Bound
  min?: number
  max?: number
  frame?: number
  line?: number
  length?: number
  commits?: number
  files?: number
}

/** An error as plain data: what crosses threads, and what the command line prints. */
export interface Problem extends Details {
  code: ErrorCode
  reason: Reason
  message: string
  fix: string
}

export function problem(reason: Reason, details: Details = {}): Problem {
  const { code, message, fix } = ERRORS[reason]
  return { code, message: fill(message, { ...details }), fix: fill(fix, { ...details }), reason, ...details }
}

export class AppError extends Error {
  readonly problem: Problem

  constructor(cause: Problem) {
    super(cause.message)
    this.problem = cause
  }
}

export function fail(reason: Reason, details?: Details): never {
  throw new AppError(problem(reason, details))
}

export function checkLimit(bound: Bound, value: number): void {
  if (value > LIMITS[bound]) fail('limit', { bound, max: LIMITS[bound] })
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

export function toProblem(error: unknown): Problem {
  if (error instanceof AppError) return error.problem
  if (error instanceof Error && error.name === 'AbortError') return problem('cancelled')
  return problem('unexpected', { detail: messageOf(error) })
}
