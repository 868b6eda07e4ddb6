export const health = {
  effects: {
    stops: 'stops DSH starting',
    refused: 'refused by DSH',
    unknown: 'unknown to this app',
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
  steps: {
    stop: 'Stop DSH. If the session has gone on since the copy was made, repair it again.',
    'move-original': 'Move {{original}} out of DSH’s sessions folder, and keep it.',
    'make-room': 'If the folder of {{target}} has a log already, move that out of DSH’s sessions folder, and keep it.',
    copy: 'Copy {{copy}} to {{target}}',
    start: 'Start DSH again.',
    'other-kind':
      'Do not use this copy there: DSH does not start with both plain and compressed logs. Repair the log again, and give the copy the ending of {{target}}',
  },
  table: 'Files with findings',
  pane: 'Findings and repair',
  columns: { file: 'File', why: 'Why', effect: 'Effect' },
  checked_one: '{{count, number}} file checked',
  checked_other: '{{count, number}} files checked',
  again: 'Check again',
  none: 'Nothing is wrong with your logs',
  noLogs: 'There are no logs to check',
  noneHint: 'No file was found that DSH would refuse, or that would stop it starting.',
  fromSession: 'Repair…',
  open: 'Open',
  repair: 'Repair',
  planning: 'Working out the changes…',
  noChanges: 'The log itself needs no change.',
  repairHint: 'These changes are made in a copy. The original is not touched, and no conversation is dropped.',
  save: 'Save a repaired copy…',
  putInPlace: 'Saved. To put it in place',
  outdated: 'The copy is out of date',
  outdatedHint:
    'The log has changed since {{copy}} was saved. Do not put that copy in its place: it lacks what came since.',
  dismiss: 'Dismiss',
}
