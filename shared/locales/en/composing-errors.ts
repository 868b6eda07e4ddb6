export const composingErrors = {
  'old-dsh': {
    message: 'This version of DSH cannot be asked for that from here.',
    fix: "Update DSH, or use DSH's own page.",
  },
  'is-command': {
    message: "{{name}} is one of DSH's commands, and as a message it would only be read by the model.",
    fix: 'Add --as command to run it, or --as text to send it as it is.',
  },
  'unknown-command': {
    message: 'DSH has no command {{name}}.',
    fix: 'Correct its name, or send it as text.',
  },
  'page-command': {
    message: "{{name}} works only in DSH's own page.",
    fix: 'Run it there, or use Share to save the session from here.',
  },
  'command-failed': { message: 'The command failed: {{detail}}', fix: 'Correct it, or try it again later.' },
  'stays-read-only': {
    message: 'A side thread stays read-only.',
    fix: 'Ask for the change in the session that it came from.',
  },
  'not-an-image': {
    message: '{{name}} is not a PNG, JPEG, WebP or GIF image.',
    fix: 'Save it as one of those, or write its path in the message.',
  },
  'image-too-large': {
    message: '{{name}} is larger than {{max, number}} MB, the limit for an image.',
    fix: 'Crop it, or save it smaller.',
  },
  'too-many-images': {
    message: 'A message takes at most {{files, number}} images, of {{max, number}} MB together.',
    fix: 'Send the rest in another message.',
  },
  'image-refused': {
    message: 'DSH refused the images: {{detail}}',
    fix: 'Remove them, or choose a model that reads images. Nothing was sent.',
  },
  'cannot-resend': {
    message: 'The attachment {{name}} cannot be sent again from here.',
    fix: "Write a new message, or use DSH's own page.",
  },
  'nothing-to-retry': {
    message: 'That turn is no longer the last, or has not failed.',
    fix: 'Look at what the session has done since.',
  },
  'no-branch': {
    message: 'A branch cannot begin at this message.',
    fix: 'Edit a prompt of yours that opens a turn, in a session that is not a side thread.',
  },
  'not-set-up': {
    message: 'The new session could not be given its model and permissions, so nothing was sent. {{detail}}',
    fix: 'Try again.',
  },
  'not-logged': { message: "DSH has not written the session's log.", fix: 'Check that its disk has space.' },
}
