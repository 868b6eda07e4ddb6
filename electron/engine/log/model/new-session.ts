import { newActivity } from './activity.ts'
import { newBackground } from './background.ts'
import { newBranches } from './branches.ts'
import { newCache } from './cache.ts'
import { newCalls } from './calls.ts'
import { newDeeds } from './deeds.ts'
import { newLoops } from './loops.ts'
import { newTotals, type Session } from './session.ts'
import { newSurface } from './surface.ts'

/** The model of a log that has no line yet. */
export function newSession(): Session {
  return {
    header: undefined,
    title: undefined,
    titledAt: { position: 0, seq: 0 },
    firstPrompt: undefined,
    settings: {},
    systemPromptDigest: undefined,
    rows: [],
    totals: newTotals(),
    troubled: new Set(),
    findings: { rowIds: [], latest: new Map() },
    unverified: [],
    activity: newActivity(),
    background: newBackground(),
    branches: newBranches(),
    cache: newCache(),
    calls: newCalls(),
    charges: [],
    deeds: newDeeds(),
    loops: newLoops(),
    lineage: { ownFrom: 0, cutSeq: undefined, descriptor: undefined },
    queues: { steer: [], queue: [], deliveries: new Map(), sent: new Map() },
    requests: { spans: [], open: undefined, lastError: undefined, compactingSince: undefined, provider: undefined },
    sequence: {
      next: undefined,
      unnumbered: undefined,
      afterDamage: false,
      branch: undefined,
      other: undefined,
      markedThrough: 0,
    },
    surface: newSurface(),
    tally: { ignored: 0, uninterpreted: 0, unsupported: 0, turnEnds: 0, lastEnd: undefined, wentOn: false },
    turns: { rowIds: [], open: undefined, number: undefined },
  }
}
