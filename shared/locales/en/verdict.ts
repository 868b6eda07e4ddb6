export const verdict = {
  dsh: { old: 'DSH 0.1.0', current: 'DSH 0.2.1' },
  /** What a clean verdict rests on. */
  checked: {
    old: 'Checked by the rules of DSH 0.1.0, and for an upgrade to 0.2.1: where each file lies, its frames and checksums, its header, and the numbering, fields and order of its events. Attachments and plugins’ own data were not checked.',
    current:
      'Checked by the rules of DSH 0.2.1: where each file lies, its frames and checksums, its header, the numbering, fields and order of its events, and the conversion of older formats. Attachments and plugins’ own data were not checked.',
  },
  plans: { mend: 'Repair it', 'set-aside': 'Set the file aside' },
  losses: { session: 'DSH no longer has this session. The file is kept.' },
  effects: {
    stops: 'stops DSH starting',
    refused: 'refused by DSH',
    unknown: 'unknown to this app',
    upgrade: 'refused after an upgrade',
    loads: 'loads, with a flaw',
    'other-agent': 'not a log of DSH',
  },
  changes: {
    reframe: 'Compress it again as DSH does: the header in a frame of its own, and whole lines in the others.',
    compress: 'Compress it as DSH does.',
    decompress: 'Write it as plain text.',
    rename: 'Give it the name that fits its content.',
    'cut-tail':
      'Leave out the unfinished end ({{bytes, number}} bytes). Whole events that can be read from it are kept: {{events, number}}.',
    'drop-mark': 'Leave out the byte order mark before the header.',
    'drop-blank': 'Leave out the empty lines: {{lines, number}}.',
    'mark-ignorable':
      'Mark "{{type}}" as ignorable, so that a DSH that does not know it keeps it and reads past it. Events marked: {{events, number}}.',
    'drop-recovery':
      'Leave out the events with which a second DSH closed the turn as interrupted, from line {{line}} on: {{events, number}}. They hold no conversation.',
    'move-cut':
      'End the inherited history at event {{to}} instead of {{from}}, so that the descriptor, and any directory stamp before it, are the thread’s own.',
  },
}
