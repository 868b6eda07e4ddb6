/** What can be wrong with a log. `damage` means that text is lost, changed or out of order. */
export const FINDINGS = {
  'torn-tail': { code: 'torn-tail', level: 'damage' },
  'recovered-frame': { code: 'bad-frame', level: 'damage' },
  'lost-frame': { code: 'bad-frame', level: 'damage' },
  'bad-magic': { code: 'bad-frame', level: 'notice' },
  'bad-json': { code: 'bad-line', level: 'damage' },
  'bad-utf8': { code: 'bad-line', level: 'damage' },
  'long-line': { code: 'long-line', level: 'notice' },
  'no-header': { code: 'no-header', level: 'damage' },
  'frame-bounds': { code: 'wrong-framing', level: 'notice' },
  'not-compressed': { code: 'wrong-framing', level: 'notice' },
  'not-plain': { code: 'wrong-framing', level: 'notice' },
  'seq-rewind': { code: 'seq-break', level: 'damage' },
  'seq-switch': { code: 'seq-break', level: 'damage' },
  'seq-gap': { code: 'seq-break', level: 'damage' },
  'unknown-event': { code: 'unknown-event', level: 'notice' },
  'newer-version': { code: 'newer-version', level: 'notice' },
  'version-mismatch': { code: 'version-mismatch', level: 'notice' },
  'missing-cut': { code: 'missing-cut', level: 'notice' },
  'misplaced-descriptor': { code: 'misplaced-descriptor', level: 'notice' },
  'missing-descriptor': { code: 'missing-descriptor', level: 'notice' },
  // The rest are no trouble to a reader. Only the health check looks for them.
  'byte-order-mark': { code: 'resaved', level: 'notice' },
  'blank-line': { code: 'resaved', level: 'notice' },
  'bad-header': { code: 'bad-header', level: 'notice' },
  'bad-event': { code: 'bad-event', level: 'notice' },
  'foreign-event': { code: 'unknown-event', level: 'notice' },
  'unconvertible-event': { code: 'unknown-event', level: 'notice' },
  'extra-member': { code: 'event-shape', level: 'notice' },
  'missing-member': { code: 'event-shape', level: 'notice' },
  'wrong-member': { code: 'event-shape', level: 'notice' },
  'unknown-source': { code: 'event-shape', level: 'notice' },
  'no-call-id': { code: 'no-call-id', level: 'notice' },
  'old-descriptor': { code: 'descriptor-version', level: 'notice' },
  'new-descriptor': { code: 'descriptor-version', level: 'notice' },
  'later-release': { code: 'later-release', level: 'notice' },
  'before-step': { code: 'event-order', level: 'notice' },
  'turn-order': { code: 'event-order', level: 'notice' },
  'call-order': { code: 'event-order', level: 'notice' },
  'unpaired-event': { code: 'event-order', level: 'notice' },
  'no-system-prompt': { code: 'event-order', level: 'notice' },
  'bad-queue': { code: 'event-order', level: 'notice' },
  'edited-answer': { code: 'edited-answer', level: 'notice' },
  'bad-reference': { code: 'bad-reference', level: 'notice' },
  unreadable: { code: 'unreadable', level: 'damage' },
  'stray-file': { code: 'stray-file', level: 'notice' },
  'plain-among-compressed': { code: 'mixed-compression', level: 'notice' },
  'compressed-among-plain': { code: 'mixed-compression', level: 'notice' },
  'wrong-folder': { code: 'wrong-folder', level: 'notice' },
  'duplicate-id': { code: 'duplicate-id', level: 'notice' },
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
  member?: string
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
