import type { FindingKind } from '../../findings.ts'

export const findings: Record<FindingKind, { title: string; explanation: string }> = {
  'torn-tail': {
    title: 'The log ends in the middle of a write',
    explanation:
      'The last {{bytes, number}} bytes are unfinished, as after a crash or a power cut. Everything before them is sound.',
  },
  'recovered-frame': {
    title: 'A damaged frame, with its text recovered',
    explanation:
      'Frame {{frame}} failed its checks, so DSH refuses this log. Rows read from it are marked unverified, as their text may have changed. The frames around it are sound.',
  },
  'lost-frame': {
    title: 'A damaged frame was skipped',
    explanation:
      'Frame {{frame}} ({{bytes, number}} bytes) cannot be decoded, so DSH refuses this log. Its events are lost, and reading goes on after it.',
  },
  'bad-json': {
    title: 'A line is not a JSON event',
    explanation: 'Line {{line}} was skipped. If the log is DSH’s, DSH stops reading there, or refuses it.',
  },
  'bad-utf8': {
    title: 'A line is not valid UTF-8',
    explanation: 'Line {{line}} has bytes that are not text. It is shown with stand-ins for them, marked unverified.',
  },
  'long-line': {
    title: 'A line is too large to show',
    explanation:
      'Line {{line}} is past this app’s limit for one line, and was skipped: its event is missing here and from the counts. The file still has it, and needs no repair.',
  },
  'no-header': {
    title: 'The header is missing',
    explanation:
      'The first line should name the session, its folder and its format. DSH refuses a log without it; the events can still be read.',
  },
  'frame-bounds': {
    title: 'Not framed the way DSH writes',
    explanation:
      'DSH refuses a log unless the header has a frame of its own and the last frame ends with a whole line. Another tool has probably recompressed it. Nothing is lost.',
  },
  'not-compressed': {
    title: 'Plain text under a .zstd name',
    explanation: 'DSH goes by the file name, so it refuses this log. Nothing is lost.',
  },
  'not-plain': {
    title: 'Compressed, under a plain .jsonl name',
    explanation: 'DSH goes by the file name, so it refuses this log. Nothing is lost.',
  },
  'seq-rewind': {
    title: 'Second branch: another writer went on from an earlier point',
    explanation:
      'The event numbers step back from {{from}} to {{to}}, which happens when two DSH hosts write one session. DSH refuses such a log. Both branches are shown, one after the other.',
  },
  'seq-switch': {
    title: 'The other branch goes on',
    explanation: 'The event numbers go from {{from}} to {{to}}, where the other of the two writers had left off.',
  },
  'seq-gap': {
    title: 'Events are missing here',
    explanation: 'The event numbers jump from {{from}} to {{to}}. DSH stops reading there, or refuses the log.',
  },
  'unknown-event': {
    title: 'An event that this app does not know',
    explanation:
      'A newer DSH or a plugin wrote "{{type}}", and it is kept as a raw event. Health says whether DSH opens the log.',
  },
  'newer-version': {
    title: 'A newer log format',
    explanation: 'This log has format {{version}}. It is read as format 4, so some events may show raw.',
  },
  'version-mismatch': {
    title: 'The file name and the header disagree',
    explanation: 'The name says format {{named}} and the header says format {{version}}. The header is followed.',
  },
  'missing-cut': {
    title: 'The end of the inherited history is not marked',
    explanation:
      "The header says that this session continues another, but nothing marks where its own part starts. DSH refuses such a log. All of it is counted as the session's own.",
  },
  'misplaced-descriptor': {
    title: "The thread's descriptor lies in its inherited part",
    explanation:
      'An older DSH-better-sidebar plugin wrote it one event too early, so DSH lists this thread as corrupt and cannot resume it. The conversation is whole.',
  },
  'missing-descriptor': {
    title: 'This subagent has no descriptor',
    explanation: 'Without one, DSH lists the subagent as corrupt and cannot resume it. The conversation is whole.',
  },
  'byte-order-mark': {
    title: 'A byte order mark before the header',
    explanation: 'An editor added it, and DSH then does not recognise the header. Nothing is lost.',
  },
  'blank-line': {
    title: 'An empty line',
    explanation: 'Line {{line}} is empty. DSH stops reading there, or refuses the log. Nothing is lost.',
  },
  'bad-header': {
    title: 'A field of the header is missing or wrong',
    explanation: 'DSH does not take this file for a session, because of "{{type}}" in the first line.',
  },
  'bad-event': {
    title: 'An event has no valid number',
    explanation:
      'Line {{line}} is not an event with the next "seq", so DSH stops reading there, or refuses the log. Another tool wrote it.',
  },
  'bad-magic': {
    title: 'A frame has a wrong first mark',
    explanation:
      'The magic number of frame {{frame}} is damaged, so DSH refuses this log. Its checksum holds, so nothing is lost.',
  },
  'foreign-event': {
    title: 'An event that DSH 0.2.1 does not know',
    explanation:
      'A plugin or a newer DSH wrote "{{type}}" in line {{line}}, and did not mark it as ignorable. Only a DSH that knows it opens this log.',
  },
  'unconvertible-event': {
    title: 'An event that DSH cannot convert',
    explanation:
      'Line {{line}} has "{{type}}", which is not among the events of this older format. From 0.1.5 on, DSH refuses such a log even if the event is marked as ignorable.',
  },
  'extra-member': {
    title: 'An event has a member that DSH does not allow',
    explanation:
      '"{{type}}" in line {{line}} has "{{member}}", which a plugin or another build added. The conversation is whole.',
  },
  'missing-member': {
    title: 'An event lacks a member that DSH needs',
    explanation: '"{{type}}" in line {{line}} has no "{{member}}".',
  },
  'wrong-member': {
    title: 'An event has a value that DSH does not allow',
    explanation: '"{{type}}" in line {{line}} has a wrong "{{member}}". A plugin wrote it, or the line was edited.',
  },
  'unknown-source': {
    title: 'A message is from a source that DSH does not know',
    explanation:
      '"{{type}}" in line {{line}} has a "{{member}}" that its format does not have, most likely a plugin’s own. The conversation is whole.',
  },
  'no-call-id': {
    title: 'A call has no id',
    explanation:
      '"{{type}}" in line {{line}} has no "{{member}}", as when a model’s provider sends calls without ids. DSH cannot pair the call with its result. The conversation is whole.',
  },
  'old-descriptor': {
    title: 'The subagent’s descriptor is of an older version',
    explanation:
      '"{{type}}" in line {{line}} has version 2, and DSH from 0.1.5 on takes only version 3. The conversation is whole.',
  },
  'new-descriptor': {
    title: 'The subagent’s descriptor is for a later DSH',
    explanation:
      '"{{type}}" in line {{line}} does not have version 2, so DSH 0.1.0 calls the subagent corrupt. Update DSH, or undo the repair that raised it.',
  },
  'later-release': {
    title: 'Written by a DSH after 0.1.0',
    explanation:
      'DSH 0.1.0 refuses "{{type}}" as line {{line}} has it. The release that wrote it opens this log, and so does the current one.',
  },
  'before-step': {
    title: 'A message comes before its step',
    explanation:
      '"{{type}}" in line {{line}} gives the model something before a step has begun. From 0.1.5 on, DSH cannot convert that. The conversation is whole.',
  },
  'turn-order': {
    title: 'An event is outside its turn or step',
    explanation:
      '"{{type}}" in line {{line}} does not fit the turn and the step that are open there. The order of later events was not checked.',
  },
  'call-order': {
    title: 'Calls and results do not pair up',
    explanation:
      'At "{{type}}" in line {{line}}, a call was not asked for, has no result, or shares its id with another. The order of later events was not checked.',
  },
  'unpaired-event': {
    title: 'An event lacks its counterpart',
    explanation:
      '"{{type}}" in line {{line}} repeats an earlier event, or belongs to a retry, command or compaction whose other events do not match it.',
  },
  'no-system-prompt': {
    title: 'The system prompt is not the first message',
    explanation: '"{{type}}" in line {{line}} comes after other messages, and the session does not begin with one.',
  },
  'bad-queue': {
    title: 'The queue of prompts does not add up',
    explanation:
      '"{{type}}" in line {{line}} takes out a message that is not queued, or queues one twice. DSH cannot go on with the session.',
  },
  'edited-answer': {
    title: 'An answer is not what was streamed',
    explanation:
      '"{{type}}" in line {{line}} differs from the chunks that it was made of, as after an edit. The current DSH shows a session of this older format, but refuses to go on with it.',
  },
  'bad-reference': {
    title: 'An event cites others wrongly',
    explanation:
      '"{{type}}" in line {{line}} is made from, or replaces, earlier events that are not there or do not match it.',
  },
  unreadable: {
    title: 'Not readable as a log',
    explanation: 'No event can be read from it. Restore it from a backup, or set it aside.',
  },
  'stray-file': {
    title: 'A log directly in a project’s folder',
    explanation: 'DSH takes it for a layout that it no longer reads. Move it out of the sessions folder.',
  },
  'plain-among-compressed': {
    title: 'A plain log among compressed ones',
    explanation:
      'DSH allows one kind in a home. If this is an unpacked copy, move it out of the sessions folder. If it is the session’s only log, put a compressed copy in its place.',
  },
  'compressed-among-plain': {
    title: 'A compressed log among plain ones',
    explanation:
      'DSH allows one kind in a home. If this is a spare copy, move it out of the sessions folder. If it is the session’s only log, put a plain copy in its place.',
  },
  'wrong-folder': {
    title: 'Not in the folder that its header names',
    explanation: 'DSH expects this session in {{path}}. Move it there, or if it is a copy, out of the sessions folder.',
  },
  'duplicate-id': {
    title: 'Another session has the same id',
    explanation: 'So has {{path}}. Move one of the two out of the sessions folder.',
  },
}
