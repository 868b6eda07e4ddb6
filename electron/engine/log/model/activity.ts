export interface Stretch {
  start: number
  end: number
}

/** When the session was at work. The silences between the stretches are what the timeline folds. */
export interface Activity {
  /** In the order of the file, which need not be the order of time. */
  stretches: Stretch[]
  /** The first stretch after the inherited history. */
  ownFrom: number
}

const IDLE_MS = 1500
/** A silence this long is folded even inside a turn: the machine slept, or the host was down. */
const SILENT_MS = 30 * 60_000

export function newActivity(): Activity {
  return { stretches: [], ownFrom: 0 }
}

export function noteActivity({ stretches, ownFrom }: Activity, time: number, wasWorking: boolean): void {
  const last = stretches.length > ownFrom ? stretches[stretches.length - 1] : undefined
  if (last && time >= last.start && time - last.end <= (wasWorking ? SILENT_MS : IDLE_MS)) {
    if (time > last.end) last.end = time
  } else stretches.push({ start: time, end: time })
}

/** Work that went on while the log was silent. */
export function noteStretch({ stretches }: Activity, start: number | undefined, end: number | undefined): void {
  if (start !== undefined && end !== undefined && end >= start && end - start <= SILENT_MS)
    stretches.push({ start, end })
}

/** The stretches in order of time, with those that touch joined. */
export function joinStretches(stretches: Stretch[]): Stretch[] {
  const joined: Stretch[] = []
  for (const { start, end } of stretches.toSorted((a, b) => a.start - b.start)) {
    const last = joined.at(-1)
    if (last && start - last.end <= IDLE_MS) last.end = Math.max(last.end, end)
    else joined.push({ start, end })
  }
  return joined
}
