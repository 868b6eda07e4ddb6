export const verdict = {
  dsh: { old: 'DSH 0.1.0', current: 'DSH 0.2.1' },
  /** What a clean verdict rests on. */
  checked: {
    old: 'Checked by the rules of DSH 0.1.0, and for an upgrade to 0.2.1: where each file lies, its frames and checksums, its header, and the numbering, fields and order of its events. Attachments and plugins’ own data were not checked.',
    current:
      'Checked by the rules of DSH 0.2.1: where each file lies, its frames and checksums, its header, the numbering, fields and order of its events, and the conversion of older formats. Attachments and plugins’ own data were not checked.',
  },
  plans: {
    mend: 'Repair it',
    'keep-readable': 'Keep all that can be read',
    'first-branch': 'Keep the first writer’s branch',
    'second-branch': 'Keep the second writer’s branch',
    cut: 'Keep all up to the damage',
    'mend-for-upgrade': 'Repair it, for the current DSH',
    'keep-readable-for-upgrade': 'Keep all that can be read, for the current DSH',
    'first-branch-for-upgrade': 'Keep the first writer’s branch, for the current DSH',
    'second-branch-for-upgrade': 'Keep the second writer’s branch, for the current DSH',
    'cut-for-upgrade': 'Keep all up to the damage, for the current DSH',
    'set-aside': 'Set the file aside',
  },
  losses: {
    branch:
      'The other branch, from line {{line}} on (prompts: {{prompts, number}}, answers: {{answers, number}}, calls: {{calls, number}}). It begins: "{{text}}"',
    rest: 'Everything from line {{line}} on (prompts: {{prompts, number}}, answers: {{answers, number}}, calls: {{calls, number}}). Whole turns kept: {{turns, number}}.',
    line: 'Line {{line}}, which cannot be read: {{text}}',
    events:
      'Events that are missing from the file, first before line {{line}}: {{events, number}}. Any setting that they changed keeps its earlier value.',
    unverified:
      'Certainty about the text recovered from line {{line}} on. It is kept unverified, and may differ from what was written. Lines: {{events, number}}.',
    end: 'Whatever else the damaged frame at the end of the file held.',
    event: 'The "{{type}}" in line {{line}}, which cannot be made to fit: {{text}}',
    more: 'Other lines like these: {{events, number}}.',
    copy: 'DSH no longer sees this file. It has another log of this session, which may lack what this one has. The file is kept.',
    session: 'DSH no longer sees this file, or any session in it. The file is kept.',
  },
  effects: {
    stops: 'stops DSH starting',
    refused: 'refused by DSH',
    unknown: 'unknown to this app',
    upgrade: 'refused after an upgrade',
    loads: 'loads, with a flaw',
    'other-agent': 'not a log of DSH',
  },
  changes: {
    move: 'Move it to the folder that its header names: {{text}}',
    'restore-magic':
      'Restore the magic number of each frame that lost it, first frame {{frame}}. Their checksums hold.',
    'drop-frame': 'Leave out the bytes that cannot be decoded, first at frame {{frame}}.',
    'rebuild-header': 'Write a new header from the file’s folder and its events.',
    'check-header': 'Correct the header from the file’s folder and its events.',
    assume: 'Assume that the session’s "{{member}}" is {{text}}',
    renumber: 'Give events the number that fits their place. Events: {{events, number}}.',
    'renumber-turns': 'Number turns and steps in order, from line {{line}} on. Events: {{events, number}}.',
    'drop-repeats': 'Leave out the events that were written twice: {{events, number}}.',
    'drop-event':
      'Leave out "{{type}}", first in line {{line}}, which DSH does not take there. It is no part of the conversation. Events: {{events, number}}.',
    'insert-event': 'Add the "{{type}}" that DSH needs, first at line {{line}}. Events: {{events, number}}.',
    'drop-member': 'Leave out "{{member}}" of "{{type}}", first in line {{line}}. Times: {{events, number}}.',
    'set-member':
      'Give "{{member}}" of "{{type}}" a value that DSH takes, first in line {{line}}. Times: {{events, number}}.',
    'retype-message':
      'Keep the message in "{{type}}" as an ordinary one, first in line {{line}}. Events: {{events, number}}.',
    'append-message':
      'Put "{{type}}" after the messages that it replaced, first in line {{line}}, so that the model is given both. Events: {{events, number}}.',
    'detach-stream':
      'Keep each answer as it stands, without the record of how it was streamed, which differs, first in line {{line}}. Answers: {{events, number}}.',
    relink: 'Make events cite the ones that they mean, first in line {{line}}. Events: {{events, number}}.',
    'name-call':
      'Give each call an id of its own, first in line {{line}}, assuming that results come in the order of their calls. Calls: {{events, number}}.',
    'ask-call':
      'Add an answer that only asks for the call, where that answer is missing, first at line {{line}}. Calls: {{events, number}}.',
    'close-call':
      'Tell the model that a call’s result is missing, and that it may have run, first at line {{line}}. Calls: {{events, number}}.',
    'empty-queue':
      'Take the prompts that were waiting at line {{line}} out of the queue, since they may have run. Their text stays in the log.',
    'fit-queue': 'Fit the changes of the queue to what is in it, first in line {{line}}. Events: {{events, number}}.',
    'raise-descriptor': 'Raise the subagent’s descriptor to version 3. DSH 0.1.0 then calls the subagent corrupt.',
    'add-descriptor':
      'Give the subagent a descriptor. What it was allowed to do is not known, so it gets no tools if it is continued.',
    more: 'Make other changes like these: {{events, number}}.',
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
      'Leave out the events of a second DSH, such as those with which it closed the turn as interrupted, from line {{line}} on: {{events, number}}. They hold no conversation.',
    'move-cut':
      'End the inherited history at event {{to}} instead of {{from}}, so that the descriptor, and any directory stamp before it, are the thread’s own.',
  },
}
