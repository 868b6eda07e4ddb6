import type { AgentRow } from './agents.ts'
import { hasFailedItsCheck } from './attempts.ts'
import { headlineOf, remarkOf } from './concern-words.ts'
import type { News } from './inbox.ts'
import type { Catalogue } from './locales/catalogue.ts'
import type { WaitingAsk } from './messaging.ts'
import { fill } from './text.ts'

/** An item of the Inbox in words, for the window and the command line alike. */

export interface Told {
  /** Ours. An answer speaks for itself, and has none. */
  headline?: string
  /** Mostly the words of an agent, or of another program. */
  detail?: string
}

function endingText(ending: string, { conversation: { ended } }: Catalogue): string {
  return Object.hasOwn(ended, ending) ? ended[ending as keyof typeof ended] : ending
}

/** The start of an answer is cut anywhere, so it cannot be parsed. Only its loudest marks are left out. */
function inOneLine(markdown: string): string {
  return markdown
    .replace(/^#{1,6} |^```\w*|\*\*(?=\S)(.+?)\*\*/gm, '$1')
    .replace(/\s+/g, ' ')
    .trim()
}

function toldOfAsk(ask: WaitingAsk, { news }: Catalogue): Told {
  if (ask.isUnreadable) return { headline: news.asks[ask.kind] }
  if (ask.kind === 'question') return { headline: news.asks.question, detail: ask.questions[0]?.question }
  return { headline: fill(news.approval, { tool: ask.tool }), detail: ask.context?.call?.text }
}

function toldOfTask({ status, waitsFor, error, summary, check }: AgentRow, { agents, news }: Catalogue): Told {
  const said = error ?? (summary && inOneLine(summary))
  if (waitsFor) {
    const headline = agents.statuses[waitsFor === 'unconfirmed' || waitsFor === 'suspended' ? waitsFor : status]
    return { headline, detail: waitsFor === 'answer' ? said : agents.next[waitsFor] }
  }
  if (status !== 'completed') return { headline: agents.statuses[status], detail: said }
  if (!check || !hasFailedItsCheck(check)) return { detail: said }
  return { headline: news.checkFailed, detail: [check.command, check.line].filter(Boolean).join(': ') }
}

export function toldOf(what: News, words: Catalogue): Told {
  const { news } = words
  switch (what.is) {
    case 'ask':
      return toldOfAsk(what.ask, words)
    case 'ask-elsewhere':
      return { headline: news.asks[what.ask.kind], detail: what.ask.subject }
    case 'task':
      return toldOfTask(what.agent, words)
    case 'concern':
      return { headline: headlineOf(what.concern, words.concerns), detail: remarkOf(what.concern, words.concerns) }
    case 'silence':
      return { headline: news.silent, detail: what.pending }
    case 'failed':
      return { headline: what.error ?? endingText(what.ending, words) }
    case 'cut-off':
      return { headline: endingText(what.ending === 'open' ? 'interrupted' : what.ending, words) }
    case 'lost-ask':
      return { headline: news.lost[what.ask.kind], detail: what.ask.subject }
    case 'lost-work':
      return { headline: fill(news.lostWork, { count: what.count }) }
    case 'undelivered':
      return { headline: words.undelivered.causes[what.text.cause], detail: what.text.text }
    case 'refused':
      return { headline: news.refused, detail: fill(words.findings[what.finding.kind].title, { ...what.finding }) }
    case 'limit':
      return { headline: words.limits.outcomes[what.record.outcome][what.record.scope] }
    case 'answer':
      return { detail: what.text ? inOneLine(what.text) : news.noAnswer }
  }
}
