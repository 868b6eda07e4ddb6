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
      'DSH needs the header in a frame of its own and whole lines in every frame, so it refuses this log. Another tool has probably recompressed it. Nothing is lost.',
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
    title: 'An event of unknown type',
    explanation:
      '"{{type}}" is not marked as ignorable, so a DSH that does not know it refuses this log. A plugin or a newer DSH wrote it. It is kept as a raw event.',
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
