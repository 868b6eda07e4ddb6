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
      'A newer DSH or a plugin wrote "{{type}}", and it is kept as a raw event. A DSH that knows it opens this log, and any other refuses it. Repair it only if yours does, and updating DSH does not help.',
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
    explanation:
      'DSH needs a valid "{{type}}" in the first line, and does not take this file for a session without it.',
  },
  'bad-event': {
    title: 'An event has no number',
    explanation: 'Line {{line}} has no "seq", so DSH stops reading there, or refuses the log. Another tool wrote it.',
  },
  unreadable: {
    title: 'Not readable as a log',
    explanation: 'Restore it from a backup, or move it out of the sessions folder.',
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
