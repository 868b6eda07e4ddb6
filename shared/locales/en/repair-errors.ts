const STILL_READABLE = 'The window shows all of it that can be read, and saves that as Markdown.'

export const repairErrors = {
  'lost-text': {
    message: 'Frame {{frame}} is damaged, so a copy would lack its events or hold text that may have changed.',
    fix: `Restore the file from a backup. ${STILL_READABLE}`,
  },
  'lost-line': {
    message: 'Line {{line}} cannot be read, so a copy would have to drop or alter what may be conversation.',
    fix: `Correct that line by hand in a copy, or restore the file from a backup. ${STILL_READABLE}`,
  },
  'lost-events': {
    message: 'Events are missing before line {{line}}, so a copy would have to drop all that follows.',
    fix: `Restore the file from a backup. ${STILL_READABLE}`,
  },
  'two-conversations': {
    message:
      'Two writers part at line {{line}}, and both went on with the session. A copy would have to drop one’s conversation.',
    fix: `Go on in a new session. ${STILL_READABLE}`,
  },
  'unknown-message': {
    message: 'The unknown event in line {{line}} is a message to the model, so skipping it would drop conversation.',
    fix: 'Open the session with the DSH and the plugins that wrote it.',
  },
  'bad-event': {
    message: 'Line {{line}} does not have the fields of one of DSH’s events, so DSH would refuse a copy too.',
    fix: `Correct that line by hand in a copy, or restore the file from a backup. ${STILL_READABLE}`,
  },
  'would-invent': {
    message: 'The log does not hold what is needed to correct "{{name}}", and a repair makes nothing up.',
    fix: `Restore the file from a backup. ${STILL_READABLE}`,
  },
  'other-writer': {
    message: '{{name}} is not in one of DSH’s formats 0 to 4, so a repair could not tell what it changes.',
    fix: 'Open it with the program that wrote it.',
  },
  'no-lossless-plan': {
    message: 'Every way to repair {{name}} loses something, so one must be chosen: {{detail}}.',
    fix: 'Read what each loses with --dry-run, and name one with --plan.',
  },
  'plan-refused': {
    message: 'Your DSH would refuse {{name}} after its repair, so the plan must be chosen: {{detail}}.',
    fix: 'Upgrade DSH first, or name the plan with --plan.',
  },
  'no-such-plan': {
    message: 'There is no plan "{{name}}" for this file. Its plans: {{detail}}.',
    fix: 'Look at its plans again.',
  },
  'repair-overtaken': {
    message: '{{name}} has changed since its repair was worked out, so nothing was done.',
    fix: 'Look at its plans again. If DSH is writing to it, stop DSH first.',
  },
  'session-loaded': {
    message: 'DSH has {{name}} loaded. Even if it is idle, its next prompt would corrupt a log that was swapped.',
    fix: 'Stop or restart DSH, and try again before you open the session there.',
  },
  'dsh-not-saying': {
    message: 'A DSH answers at {{name}}, but does not say which sessions it has loaded.',
    fix: 'Stop it, and try again.',
  },
  'not-known-stopped': {
    message: 'Nothing shows whether a DSH has this session loaded, so nothing was changed.',
    fix: 'Stop DSH, and confirm that it is stopped (on the command line, with --yes).',
  },
  'place-taken': {
    message: 'The repaired log belongs at {{name}}, where there is another file.',
    fix: 'Set one of the two aside, or save a repaired copy elsewhere.',
  },
  'not-in-place': {
    message: '{{name}} is not a file that DSH works on, so it is not changed in place.',
    fix: 'Save a repaired copy instead.',
  },
  'not-swapped': {
    message: '{{name}} could not be replaced: {{detail}}',
    fix: 'Nothing is lost. Check the free space and the permissions of its folder and of the data folder, and try again.',
  },
  'no-repair-to-undo': {
    message: 'No repair of {{name}} is on record.',
    fix: 'Give the path that the log had, or has now. Health lists the originals that are kept.',
  },
  'changed-since-repair': {
    message: '{{name}} has changed since its repair, so Undo would lose what came since.',
    fix: 'The original is still kept, as {{detail}}',
  },
  'original-damaged': {
    message: 'The kept original, {{name}}, is missing or has been changed.',
    fix: 'Put it back there from a backup. The repaired log is as it was.',
  },
  'copy-among-sessions': {
    message: '{{name}} is among DSH’s sessions, where a second log can stop DSH starting.',
    fix: 'Save the copy somewhere else, or repair the log in place.',
  },
  'home-stopped': {
    message: 'DSH serves no session of {{name}} because of this: {{detail}}',
    fix: 'Repair it or set it aside in Health, or with "dsh-companion repair FILE --dry-run". Then restart DSH.',
  },
  'copy-folder-missing': {
    message: 'There is no folder {{name}} to save the copy in.',
    fix: 'Make that folder, or choose another.',
  },
  'copy-exists': {
    message: '{{name}} exists already, and a repair overwrites nothing.',
    fix: 'Choose another name.',
  },
}
