import type { Reason } from '../../error-codes.ts'
import { agentErrors } from './agent-errors.ts'
import { alertErrors } from './alerts.ts'
import { landingErrors } from './landing-errors.ts'
import { messagingErrors } from './messaging-errors.ts'
import { pluginErrors } from './plugin-errors.ts'
import { repairErrors } from './repair-errors.ts'
import { settingsErrors } from './settings-errors.ts'

const PICK_A_LOG =
  'Choose a session.jsonl or session.jsonl.zstd file, a ZIP made by /export in DSH, or a transcript of Codex, Claude Code, opencode or pi.'

export const errors: Record<Reason, { message: string; fix: string }> = {
  ...messagingErrors,
  ...agentErrors,
  ...alertErrors,
  ...landingErrors,
  ...repairErrors,
  ...pluginErrors,
  ...settingsErrors,
  'empty-file': {
    message: '{{name}} is empty.',
    fix: 'If it is still being copied or downloaded, wait for that and open it again.',
  },
  picture: { message: '{{name}} is a picture, not a DSH log.', fix: PICK_A_LOG },
  'other-format': {
    message: '{{name}} is a {{format}} file, not a DSH log.',
    fix: 'If it is an archive that holds a log, unpack it first.',
  },
  'utf-16': {
    message: '{{name}} is saved as UTF-16, and a DSH log is UTF-8.',
    fix: 'Open the original file, or save this one again as UTF-8.',
  },
  'other-json': {
    message: '{{name}} is JSON, but not a DSH log, which has one session event on each line.',
    fix: PICK_A_LOG,
  },
  'not-a-log': {
    message: '{{name}} holds no DSH session header and no session events.',
    fix: PICK_A_LOG,
  },
  'other-zip': {
    message: '{{name}} is a ZIP, but not a DSH export: it holds no session log.',
    fix: PICK_A_LOG,
  },
  'broken-zip': {
    message: '{{name}} is a ZIP that cannot be read: {{detail}}',
    fix: 'The download may be incomplete. Export or download it again.',
  },
  'broken-gzip': {
    message: '{{name}} is a gzip file that cannot be read: {{detail}}',
    fix: 'The download may be incomplete. Get the file again, or unpack what is there with zcat.',
  },
  'several-logs': {
    message: '{{name}} holds {{files, number}} logs that could be meant: {{detail}}',
    fix: 'Choose one with --entry and its path or session id, or open the ZIP in the window, which takes them all.',
  },
  'no-such-entry': {
    message: '{{name}} holds no log of that name. It has {{files, number}}: {{detail}}',
    fix: '"dsh-companion check --json" on the ZIP lists them all.',
  },
  'logs-skipped': {
    message: 'Only the exported session of {{name}} was taken. Other logs in it ({{files, number}}): {{detail}}',
    fix: 'Choose another with --entry and its path or session id.',
  },
  'files-skipped': {
    message:
      'Files in {{name}} that are not logs, or that a newer log replaces, were skipped ({{files, number}}): {{detail}}',
    fix: 'If you need one of them, unpack it and open it by itself.',
  },
  'folder-skipped': {
    message:
      'In {{name}}, older logs, other files, and folders that are links or lie too deep were skipped ({{files, number}}): {{detail}}',
    fix: 'If you need one of them, drop it by itself.',
  },
  'not-a-file': { message: '{{name}} is not a regular file.', fix: PICK_A_LOG },
  link: {
    message: '{{name}} is a symbolic link.',
    fix: 'Give the path of the file that it points to.',
  },
  'empty-folder': { message: 'The folder {{name}} holds no logs.', fix: PICK_A_LOG },
  'missing-file': {
    message: '{{name}} does not exist.',
    fix: 'Check the path. The file may have been moved or deleted.',
  },
  unreadable: {
    message: '{{name}} cannot be read: {{detail}}',
    fix: 'Check that you are allowed to read the file.',
  },
  changed: {
    message: '{{name}} changed while it was being read.',
    fix: 'Wait until the session is idle, or add --salvage to report what was read.',
  },
  limit: {
    message: 'The log is past the limit {{bound}}, which is {{max, number}}.',
    fix: 'A real session is unlikely to be this large. Check that the file is the one you meant.',
  },
  'bad-limit': {
    message: '--limit must be a whole number from {{min}} to {{max}}.',
    fix: 'Leave it out to get the default.',
  },
  zstd: {
    message: 'Zstandard frame {{frame}} is damaged or cut short.',
    fix: 'Add --salvage to report what is readable, or open the file in the window.',
  },
  utf8: {
    message: 'Line {{line}} is not valid UTF-8.',
    fix: 'Add --salvage to report what is readable, or open the file in the window.',
  },
  json: {
    message: 'Line {{line}} is not a JSON event.',
    fix: 'Add --salvage to report what is readable, or open the file in the window.',
  },
  'session-gone': {
    message: 'This session is no longer there.',
    fix: 'Its file was deleted, or its folder was removed in Settings. Choose another session.',
  },
  'row-gone': {
    message: 'This row is no longer in the log.',
    fix: 'The file was rewritten. Choose another row.',
  },
  'partly-read': {
    message: 'This needs the whole log, and reading it was cancelled.',
    fix: 'Choose "Read on" above the timeline.',
  },
  'too-long-to-share': {
    message: 'This would be longer than {{max, number}} characters.',
    fix: 'Leave out the tool calls, subagents or images, or copy single rows.',
  },
  'stale-logs': {
    message: 'DSH keeps the sessions in {{name}} in a database, so the logs there may be out of date.',
    fix: 'Export a session with /export in DSH, and drop the ZIP on the window.',
  },
  'not-saved': {
    message: '{{name}} could not be saved: {{detail}}',
    fix: 'Check that the disk has space and that you may write to the folder.',
  },
  shrank: {
    message: '{{name}} was cut short while it was being imported, so no copy was kept.',
    fix: 'Wait until nothing is writing it, and open it again.',
  },
  'import-cut-short': {
    message: 'The app stopped while it was importing {{name}}, so no copy was kept.',
    fix: 'Open the file again. It has not been changed.',
  },
  'newer-data': {
    message: '{{name}} was written by a newer DSH Companion, so this version leaves it alone.',
    fix: 'Update DSH Companion.',
  },
  'thread-stopped': {
    message: 'The part of the app that reads logs stopped unexpectedly.',
    fix: 'Try again. If one log causes this every time, please report it.',
  },
  'no-electron': {
    message: 'The window needs Electron, which could not be loaded: {{detail}}',
    fix: 'Run "npx install-electron" with a network connection. The commands work without it.',
  },
  'old-node': {
    message: 'This is Node {{name}}, and the command line needs Node {{min}} or later.',
    fix: 'Install a current Node.',
  },
  usage: { message: '{{detail}}', fix: 'See dsh-companion --help.' },
  cancelled: { message: 'Cancelled.', fix: 'Nothing was changed.' },
  unexpected: {
    message: 'Something went wrong: {{detail}}',
    fix: 'Try again. If it keeps happening, please report it.',
  },
}
