/** What can be wrong with a log. `damage` means that text is lost, changed or out of order. */
export const FINDINGS = {
  'torn-tail': {
    code: 'torn-tail',
    level: 'damage',
    title: 'The log ends in the middle of a write',
    explanation:
      'The last {{bytes, number}} bytes are unfinished, as after a crash or a power cut. Everything before them is sound.',
  },
  'recovered-frame': {
    code: 'bad-frame',
    level: 'damage',
    title: 'A damaged frame, with its text recovered',
    explanation:
      'Frame {{frame}} failed its checks, so DSH refuses this log. Rows read from it are marked unverified, as their text may have changed. The frames around it are sound.',
  },
  'lost-frame': {
    code: 'bad-frame',
    level: 'damage',
    title: 'A damaged frame was skipped',
    explanation:
      'Frame {{frame}} ({{bytes, number}} bytes) cannot be decoded, so DSH refuses this log. Its events are lost, and reading goes on after it.',
  },
  'bad-json': {
    code: 'bad-line',
    level: 'damage',
    title: 'A line is not a JSON event',
    explanation: 'Line {{line}} was skipped. DSH stops reading there, or refuses the log.',
  },
  'bad-utf8': {
    code: 'bad-line',
    level: 'damage',
    title: 'A line is not valid UTF-8',
    explanation: 'Line {{line}} has bytes that are not text. It is shown with stand-ins for them, marked unverified.',
  },
  'long-line': {
    code: 'long-line',
    level: 'notice',
    title: 'A line is too large to show',
    explanation:
      'Line {{line}} is past this app’s limit for one line, and was skipped: its event is missing here and from the counts. The file still has it, and needs no repair.',
  },
  'no-header': {
    code: 'no-header',
    level: 'damage',
    title: 'The header is missing',
    explanation:
      'The first line should name the session, its folder and its format. DSH refuses a log without it; the events can still be read.',
  },
  'frame-bounds': {
    code: 'wrong-framing',
    level: 'notice',
    title: 'Not framed the way DSH writes',
    explanation:
      'DSH refuses a log unless the header has a frame of its own and the last frame ends with a whole line. Another tool has probably recompressed it. Nothing is lost.',
  },
  'not-compressed': {
    code: 'wrong-framing',
    level: 'notice',
    title: 'Plain text under a .zstd name',
    explanation: 'DSH goes by the file name, so it refuses this log. Nothing is lost.',
  },
  'not-plain': {
    code: 'wrong-framing',
    level: 'notice',
    title: 'Compressed, under a plain .jsonl name',
    explanation: 'DSH goes by the file name, so it refuses this log. Nothing is lost.',
  },
  'seq-rewind': {
    code: 'seq-break',
    level: 'damage',
    title: 'Second branch: another writer went on from an earlier point',
    explanation:
      'The event numbers step back from {{from}} to {{to}}, which happens when two DSH hosts write one session. DSH refuses such a log. Both branches are shown, one after the other.',
  },
  'seq-switch': {
    code: 'seq-break',
    level: 'damage',
    title: 'The other branch goes on',
    explanation: 'The event numbers go from {{from}} to {{to}}, where the other of the two writers had left off.',
  },
  'seq-gap': {
    code: 'seq-break',
    level: 'damage',
    title: 'Events are missing here',
    explanation: 'The event numbers jump from {{from}} to {{to}}. DSH stops reading there, or refuses the log.',
  },
  'unknown-event': {
    code: 'unknown-event',
    level: 'notice',
    title: 'An event that this app does not know',
    explanation:
      'A newer DSH or a plugin wrote "{{type}}", and it is kept as a raw event. A DSH that knows it opens this log, and any other refuses it. Repair it only if yours does, and updating DSH does not help.',
  },
  'newer-version': {
    code: 'newer-version',
    level: 'notice',
    title: 'A newer log format',
    explanation: 'This log has format {{version}}. It is read as format 4, so some events may show raw.',
  },
  'version-mismatch': {
    code: 'version-mismatch',
    level: 'notice',
    title: 'The file name and the header disagree',
    explanation: 'The name says format {{named}} and the header says format {{version}}. The header is followed.',
  },
  'missing-cut': {
    code: 'missing-cut',
    level: 'notice',
    title: 'The end of the inherited history is not marked',
    explanation:
      "The header says that this session continues another, but nothing marks where its own part starts. DSH refuses such a log. All of it is counted as the session's own.",
  },
  'misplaced-descriptor': {
    code: 'misplaced-descriptor',
    level: 'notice',
    title: "The thread's descriptor lies in its inherited part",
    explanation:
      'An older DSH-better-sidebar plugin wrote it one event too early, so DSH lists this thread as corrupt and cannot resume it. The conversation is whole.',
  },
  'missing-descriptor': {
    code: 'missing-descriptor',
    level: 'notice',
    title: 'This subagent has no descriptor',
    explanation: 'Without one, DSH lists the subagent as corrupt and cannot resume it. The conversation is whole.',
  },
  // The rest are no trouble to a reader. Only the health check looks for them.
  'byte-order-mark': {
    code: 'resaved',
    level: 'notice',
    title: 'A byte order mark before the header',
    explanation: 'An editor added it, and DSH then does not recognise the header. Nothing is lost.',
  },
  'blank-line': {
    code: 'resaved',
    level: 'notice',
    title: 'An empty line',
    explanation: 'Line {{line}} is empty. DSH stops reading there, or refuses the log. Nothing is lost.',
  },
  'bad-header': {
    code: 'bad-header',
    level: 'notice',
    title: 'A field of the header is missing or wrong',
    explanation:
      'DSH needs a valid "{{type}}" in the first line, and does not take this file for a session without it.',
  },
  'bad-event': {
    code: 'bad-event',
    level: 'notice',
    title: 'An event has no number',
    explanation: 'Line {{line}} has no "seq", so DSH stops reading there, or refuses the log. Another tool wrote it.',
  },
  unreadable: {
    code: 'unreadable',
    level: 'damage',
    title: 'Not readable as a log',
    explanation: 'Restore it from a backup, or move it out of DSH’s sessions folder.',
  },
  'stray-file': {
    code: 'stray-file',
    level: 'notice',
    title: 'A log directly in a project’s folder',
    explanation: 'DSH takes it for a layout that it no longer reads. Move it out of the sessions folder.',
  },
  'plain-among-compressed': {
    code: 'mixed-compression',
    level: 'notice',
    title: 'A plain log among compressed ones',
    explanation:
      'DSH allows one kind in a home. If this is an unpacked copy, move it out of the sessions folder. If it is the session’s only log, put a compressed copy in its place.',
  },
  'compressed-among-plain': {
    code: 'mixed-compression',
    level: 'notice',
    title: 'A compressed log among plain ones',
    explanation:
      'DSH allows one kind in a home. If this is a spare copy, move it out of the sessions folder. If it is the session’s only log, put a plain copy in its place.',
  },
  'wrong-folder': {
    code: 'wrong-folder',
    level: 'notice',
    title: 'Not in the folder that its header names',
    explanation: 'DSH expects this session in {{path}}. Move it there, or if it is a copy, out of the sessions folder.',
  },
  'duplicate-id': {
    code: 'duplicate-id',
    level: 'notice',
    title: 'Another session has the same id',
    explanation: 'So has {{path}}. Move one of the two out of the sessions folder.',
  },
} as const

export type FindingKind = keyof typeof FINDINGS
export type FindingCode = (typeof FINDINGS)[FindingKind]['code']

/** The values that an explanation mentions. */
export interface FindingFacts {
  frame?: number
  bytes?: number
  line?: number
  from?: number
  to?: number
  type?: string
  version?: number
  named?: number
  path?: string
}

export interface Finding extends FindingFacts {
  kind: FindingKind
  /** How often it occurs. Repeats of one fault share a finding. */
  times: number
}

/** A finding and the row where it shows. Those about the session as a whole have none. */
export interface PlacedFinding extends Finding {
  rowId: number | undefined
}
