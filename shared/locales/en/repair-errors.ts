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
  'repair-overtaken': {
    message: '{{name}} was written to during the repair, so the copy would have lacked its end.',
    fix: 'Stop DSH, and repair it again.',
  },
  'copy-among-sessions': {
    message: '{{name}} is among DSH’s sessions, where the app never writes. A second log there can stop DSH starting.',
    fix: 'Save the copy somewhere else, and put it in place while DSH is stopped.',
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
