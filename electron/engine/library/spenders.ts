import type { SessionEntry } from '#shared/library.ts'
import { can, workIdOf } from '#shared/origin.ts'
import type { PriceSettings } from '#shared/prices.ts'
import type { Spender } from '#shared/spending.ts'
import { billsOf } from './charges.ts'
import type { Costs } from './costs.ts'
import type { Library } from './library.ts'

/** The sessions and tasks that are at work, by the ids in `atWork`, or that have made a request lately. */
export async function spendersOf(
  library: Library,
  costs: Costs,
  { atWork, since }: { atWork: string[]; since: number },
  settings: PriceSettings,
): Promise<Spender[]> {
  const { catalog, index } = library
  const hasSpent = ({ key, lastAt = 0 }: SessionEntry): boolean =>
    lastAt >= since && library.withIndex(() => billsOf(index, [catalog.get(key)!.id], { from: since })).length > 0
  const topOf = (entry: SessionEntry): SessionEntry => {
    const parent = entry.kind === 'subagent' && catalog.family.parents.get(entry.key)
    return parent ? topOf(parent) : entry
  }
  const active = catalog
    .entries()
    .filter((entry) => can(entry, 'count') && (atWork.includes(workIdOf(entry) ?? '') || hasSpent(entry)))
  const tops = catalog.distinct(active.map(topOf)).filter(({ origin }) => origin.kind !== 'task' || origin.isCurrent)
  return Promise.all(
    tops.map(async (entry): Promise<Spender> => {
      const { key, origin, promptedAt } = entry
      if (origin.kind === 'task') {
        const { taskId: id, name: title } = origin
        const cost = (await costs.ofTasks([id], settings))[id]!
        return { id, key, title, runsIn: 'herdr', memberIds: [id], cost, promptedAt }
      }
      return {
        id: workIdOf(entry) ?? key,
        key,
        title: entry.title,
        runsIn: can(entry, 'message') ? 'dsh' : undefined,
        memberIds: costs.withSubagents([entry]).flatMap((member) => workIdOf(member) ?? []),
        cost: (await costs.ofSessions([entry], settings))[0]!.total,
        promptedAt,
      }
    }),
  )
}
