import type { AgentRow } from '#shared/agents.ts'
import { costJson, costText, decimalsFor } from '#shared/cost.ts'
import { toProblem } from '#shared/errors.ts'
import { toldOf } from '#shared/inbox-words.ts'
import type { InboxItem } from '#shared/inbox.ts'
import * as en from '#shared/locales/en.ts'
import type { Undelivered } from '#shared/messaging.ts'
import type { Settings } from '#shared/settings.ts'
import { fleetView } from '../engine/agents/fleet-view.ts'
import { Fleet } from '../engine/agents/fleet.ts'
import { reconcile } from '../engine/agents/reconcile.ts'
import { isUnderWay } from '../engine/agents/task.ts'
import { idsOfInterest, itemsOf, type Heard } from '../engine/inbox/items.ts'
import { limitNews } from '../engine/inbox/limit-items.ts'
import { isLoadedAnywhere } from '../engine/inbox/loaded-elsewhere.ts'
import { Costs } from '../engine/library/costs.ts'
import { Digester } from '../engine/library/digests.ts'
import type { Scope } from '../engine/library/filters.ts'
import { Asks } from '../engine/messaging/asks.ts'
import type { MessengerParts } from '../engine/messaging/messenger.ts'
import { shortened } from '../engine/messaging/policy.ts'
import { undelivered } from '../engine/messaging/undelivered.ts'
import { ReadMarks } from '../engine/read-marks.ts'
import { readLimits } from '../engine/spending/limits-file.ts'
import { until } from '../engine/until.ts'
import { ask, type LibraryOptions } from './library.ts'
import { columns, localTime, printJson, printLines, printWarnings } from './output.ts'
import { rescueOf } from './rescue.ts'
import { isNarrowed } from './scope.ts'
import { withMessenger } from './send.ts'

/** The Inbox, worked out once. It answers nothing, types nothing, and marks nothing as read. */

const CONTEXT_MS = 4000
const TITLE_CHARS = 40
const DETAIL_CHARS = 100

async function hearDsh(parts: MessengerParts): Promise<Asks> {
  await parts.connection.connect()
  const asks = new Asks(parts, () => {})
  asks.update()
  await until(() => asks.items.every(({ context }) => context), CONTEXT_MS)
  return asks
}

function textsLeft(parts: MessengerParts, asks: Asks, agents: AgentRow[], options: LibraryOptions): Undelivered[] {
  try {
    return undelivered(parts, asks, { isRunning: () => false }, agents)
  } catch (error) {
    printWarnings([toProblem(error)], options)
    return []
  }
}

/** A record that cannot be read is reported with the library. A machine with no task under way is not woken. */
async function hearHerdr(settings: Settings, options: LibraryOptions): Promise<AgentRow[]> {
  const fleet = new Fleet(() => settings)
  const tasks = await fleet.state.tasks().catch(() => [])
  if (tasks.length === 0) return []
  const machines = new Set(tasks.filter(isUnderWay).map(({ machine }) => machine))
  const byMachine = await reconcile(fleet, [...machines], { typesNothing: true })
  const { agents, problems } = fleetView(await fleet.state.tasks(), byMachine, settings.maxParallelAgents, [])
  printWarnings(problems, options)
  return agents
}

function isWithin({ at, project }: InboxItem, { from = -Infinity, to = Infinity, ...scope }: Scope): boolean {
  return (at === undefined || (from <= at && at < to)) && (scope.project ?? project) === project
}

export function printStatus(options: LibraryOptions, signal: AbortSignal): Promise<void> {
  return withMessenger(async ({ parts }) => {
    const { data } = parts.places
    const marks = new ReadMarks(data)
    const [asks, agents] = await Promise.all([hearDsh(parts), hearHerdr(parts.settings(), options)])
    const heard: Heard = {
      link: parts.connection.link,
      asks: asks.items,
      undelivered: textsLeft(parts, asks, agents, options),
      agents,
      limits: limitNews(readLimits(data).records, marks.current.upTo),
    }
    const rescue = rescueOf(parts)
    const { items, more } = await ask(signal, options, async (library, settings, scope) => {
      const logged = await new Digester(library, new Costs(library), marks).digests(
        idsOfInterest(heard),
        settings,
        scope,
      )
      const usersDsh = (path: string) => rescue.dshFor(path).dsh
      const all = itemsOf({ ...heard, ...logged, isLoaded: isLoadedAnywhere, usersDsh, now: Date.now() }).items
      return { items: all.filter((item) => isWithin(item, scope)), more: logged.more }
    })
    const isConnected = heard.link.state === 'connected'
    if (options.json) return printJson({ items: items.map(listed), more, dshConnected: isConnected })
    printLines([
      ...(items.length > 0 ? table(items) : [`Nothing needs you${isNarrowed(options) ? ' there and then' : ''}.`]),
      ...(more > 0 ? [`${more} more are unread.`] : []),
      ...(isConnected ? [] : ['DSH is not connected, so this is what its logs show.']),
    ])
  })
}

function messageOf({ news }: InboxItem): string {
  const { headline, detail } = toldOf(news, en)
  const said = news.is === 'task' ? (news.agent.problem?.message ?? detail) : detail
  return [headline, said].filter(Boolean).join(': ')
}

function listed(item: InboxItem): object {
  const { kind, group, sessionId, taskId, title = null, project = null, at, cost, subagent } = item
  return {
    kind,
    group,
    sessionId,
    taskId,
    title,
    project,
    subagentId: subagent?.id,
    message: messageOf(item),
    at: at === undefined ? null : new Date(at).toISOString(),
    cost: cost ? costJson(cost) : null,
  }
}

function table(items: InboxItem[]): string[] {
  const decimals = decimalsFor(items.map(({ cost }) => cost))
  const rows = items.map((item) => [
    `  ${localTime(item.at)}`,
    costText(item.cost, decimals),
    item.taskId ?? item.sessionId ?? '',
    shortened(item.title ?? '', TITLE_CHARS),
    shortened(messageOf(item), DETAIL_CHARS),
  ])
  return columns(rows, (column) => column === 1).flatMap((line, at) => {
    const { group } = items[at]!
    return group === items[at - 1]?.group ? line : [...(at > 0 ? [''] : []), en.news.groups[group], line]
  })
}
