import type { Miss } from '#shared/concerns.ts'
import { promptTokens } from '#shared/usage.ts'
import type { Answer, Body, Tokens } from '../events/event.ts'
import type { RequestSpan } from './requests.ts'
import type { Session } from './session.ts'

/** What a request was made with, so far as that decides what the cache can serve. */
export interface Prefix {
  model: string | undefined
  provider: string | undefined
  /** The row of the system prompt, and the position of the event that lists the tools. */
  systemRowId: number | undefined
  headerPosition: number | undefined
}

/** A request that got little from the cache. What had changed is looked up when it is asked for. */
export interface Break {
  /** The request's place among the spans. */
  span: number
  miss: Miss
  before: Prefix
  after: Prefix
  wasRewritten: boolean
  isAfterPause: boolean
}

export interface Cache {
  breaks: Break[]
  /** The providers that have been seen to report their cache. */
  reporting: Set<string | undefined>
  /** The request before. It is forgotten where a miss is to be expected. */
  previous: (Prefix & { tokens: number; start: number | undefined; turn: number | undefined; runs: number }) | undefined
  latestSpan: number
  systemRowId: number | undefined
  /** An earlier message has been replaced since that request. */
  wasRewritten: boolean
}

export function newCache(): Cache {
  return {
    breaks: [],
    reporting: new Set(),
    previous: undefined,
    latestSpan: -1,
    systemRowId: undefined,
    wasRewritten: false,
  }
}

/** No provider caches a shorter prompt for sure. */
const MIN_TOKENS = 1024
/** The shortest time for which a provider keeps its cache. */
const PAUSE_MS = 5 * 60_000

/** After a compaction, or the user's change of model or mode, a miss is a cost and no concern. */
export function expectMiss({ cache }: Session): void {
  cache.previous = undefined
}

/** A setting that comes before any request has used it is the user's choice, as are a command and a mode. */
export function noteChoice(session: Session, body: Extract<Body, { kind: 'setting' | 'note' }>): void {
  const isChoice =
    body.kind === 'setting'
      ? session.settings[body.setting] !== body.value
      : body.topic === 'plan-mode' || body.topic === 'command' || body.topic === 'goal'
  if (isChoice) expectMiss(session)
}

/** For a message that takes the place of earlier ones. Pruning a result is a kind of compaction. */
export function noteRewrite(session: Session, { kind }: Body): void {
  if (kind === 'result') expectMiss(session)
  else session.cache.wasRewritten = true
}

export function watchCache(session: Session, answer: Answer, usage: Tokens, span: RequestSpan): void {
  const { cache, settings, requests, surface, turns, branches } = session
  const { previous, systemRowId, wasRewritten } = cache
  const { model = settings.model, provider = requests.provider } = answer
  const tokens = promptTokens(usage)
  // A request that failed can report no tokens at all.
  if (tokens === 0) return
  const start = span.start ?? span.end
  const turn = turns.open
  const runs = branches.runs.length
  const now = { model, provider, systemRowId, headerPosition: surface.headers.at(-1), tokens, start, turn, runs }
  cache.previous = now
  cache.latestSpan = requests.spans.length - 1
  cache.wasRewritten = false
  if (usage.cachedTokens + usage.cacheWriteTokens > 0 && !cache.reporting.has(provider)) cache.reporting.add(provider)
  if (!previous || previous.runs !== runs) return

  const cacheable = Math.min(previous.tokens, tokens)
  // Between turns it is the user who picks a model, whether or not the log says so.
  const wasChosen = previous.turn !== turn && (previous.model !== model || previous.provider !== provider)
  if (cacheable < MIN_TOKENS || usage.cachedTokens >= cacheable / 2 || wasChosen) return
  const lost = cacheable - usage.cachedTokens
  cache.breaks.push({
    span: cache.latestSpan,
    miss: { tokens: lost, written: Math.min(lost, usage.cacheWriteTokens), time: span.end, model, provider },
    before: previous,
    after: now,
    wasRewritten,
    isAfterPause: (start ?? 0) - (previous.start ?? Infinity) >= PAUSE_MS,
  })
}
