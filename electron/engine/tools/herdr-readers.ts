import { setTimeout } from 'node:timers/promises'
import { z } from 'zod'
import { inOneLine, problem } from '#shared/errors.ts'
import { diagnostics } from '#shared/locales/en/diagnostics.ts'
import { agentResult, foreignResult } from '../agents/agent-result.ts'
import { agentChecks } from '../agents/checks.ts'
import { listAgents } from '../agents/fleet-list.ts'
import { takeFromInboxes } from '../agents/inboxes.ts'
import { readAliases } from '../agents/models.ts'
import { judged } from '../agents/commands/check.ts'
import { settled } from '../agents/reconcile.ts'
import { findTarget, ownTask } from '../agents/target.ts'
import type { Task } from '../agents/task.ts'
import { transcriptMessages } from '../agents/transcript-messages.ts'
import { maskSecrets } from '../secrets/mask.ts'
import { taskConcerns, type ToldConcern } from './concerns.ts'
import { clamp, tool, type Call } from './tool.ts'
import { claimNews, whileAwaiting } from './wake-ups.ts'

/** The tools that look at agents. */

/** Every request carries each definition, so only `herdr_spawn_agent`'s says what a target is. */
export const TARGET = z.string()
export const WAIT_MS = 600_000
const LONGEST_WAIT_MS = 3_600_000
const INBOX_POLL_MS = 500

/** A dialog on an agent's screen is the user's to read and to answer, so a model is told only that there is one. */
function withoutDialog<Result extends { herdrStatus?: string }>(result: Result): Result {
  if (result.herdrStatus !== 'blocked') return result
  return {
    ...result,
    nextAction: 'wait',
    blocked: { question: inOneLine(problem('dialog-for-user')), tail: '' },
    transcriptTail: undefined,
  }
}

/** Masked first, since what shows a line to be a secret may stand above the cut. */
export function lastLines(screen: string, count: number): string {
  return maskSecrets(screen).split('\n').slice(-count).join('\n')
}

/** Once the caller has this, it is not woken for the same news. */
export async function resultFor(
  { fleet, caller, places }: Call,
  task: Task,
): Promise<Awaited<ReturnType<typeof agentResult>> & { concerns: ToldConcern[] | undefined }> {
  const result = { ...withoutDialog(await agentResult(fleet, task)), concerns: await taskConcerns(fleet, task, places) }
  if (task.owed?.sessionId === caller.sessionId) await claimNews(fleet, task)
  return result
}

const RESULT = tool(
  'herdr_get_agent_result',
  "Get an agent's state, answer, changed files and cost.",
  {
    target: TARGET,
    wait: z.boolean().default(true),
    timeout_ms: z.number().default(WAIT_MS),
    lines: z.number().default(80).describe('Of its pane.'),
    machine: z.string().optional(),
  },
  async ({ target, wait, timeout_ms: timeoutMs, lines, machine }, call) => {
    const { fleet, signal } = call
    const found = await findTarget(fleet, target, machine)
    const waitMs = wait ? clamp(timeoutMs, 5000, LONGEST_WAIT_MS) : 0
    const result =
      'taskId' in found
        ? await whileAwaiting(call, found.taskId, async () => {
            const now = await judged(fleet, found.taskId, waitMs, { signal })
            signal.throwIfAborted()
            return resultFor(call, now)
          })
        : withoutDialog(await foreignResult(fleet, found))
    return {
      ...result,
      transcriptTail: result.transcriptTail && lastLines(result.transcriptTail, clamp(lines, 1, 1000)),
    }
  },
)

const LIST = tool(
  'herdr_list_agents',
  'List open tasks and agents.',
  { owned_only: z.boolean().default(false), machine: z.string().optional() },
  ({ owned_only: ownedOnly, machine }, { fleet }) => listAgents(fleet, { ownedOnly, machine }),
)

const INBOX = tool(
  'herdr_inbox',
  'Get notes from agents: questions and reports.',
  {
    target: TARGET.optional(),
    wait: z.boolean().default(false),
    timeout_ms: z.number().default(30_000),
    consume: z.boolean().default(true),
    limit: z.number().default(50),
  },
  async ({ target, wait, timeout_ms: timeoutMs, consume, limit }, { fleet, signal }) => {
    const since = Date.now()
    for (; ; await setTimeout(INBOX_POLL_MS, undefined, { signal })) {
      const tasks =
        target === undefined
          ? (await fleet.state.tasks()).filter(({ state }) => state.phase !== 'closed')
          : [await ownTask(fleet, target)]
      const taken = await takeFromInboxes(fleet, tasks, clamp(limit, 1, 200), consume)
      const waitedMs = Date.now() - since
      if (!wait || taken.messages.length > 0 || waitedMs >= Math.min(timeoutMs, LONGEST_WAIT_MS))
        return { ...taken, waitedMs }
    }
  },
)

const READ = tool(
  'herdr_read_agent',
  "Read a page of an agent's transcript.",
  { target: TARGET, from: z.number().default(0), limit: z.number().default(20) },
  async ({ target, from: wantedFrom, limit: wantedLimit }, { fleet }) => {
    const task = await settled(fleet, (await ownTask(fleet, target)).taskId, 0)
    const { taskId, name, session } = task
    const all = await transcriptMessages(fleet, task)
    const [from, limit] = [clamp(wantedFrom, 0, all.length), clamp(wantedLimit, 1, 100)]
    const pages = {
      nextFrom: from + limit < all.length ? from + limit : undefined,
      prevFrom: from > 0 ? Math.max(0, from - limit) : undefined,
    }
    return {
      taskId,
      name,
      sessionPath: session?.value,
      messages: all.slice(from, from + limit),
      total: all.length,
      ...pages,
    }
  },
)

const DOCTOR = tool('herdr_doctor', 'Check herdr and list model aliases.', {}, async (_args, { fleet }) => {
  const { topology, machines, transport } = fleet.settings
  const found = await agentChecks(fleet)
  return {
    ok: found.every(({ id, status }) => status === 'ok' || (status === 'warn' && id !== 'herdr')),
    checks: found.map(({ id, status, detail, problem: cause }) => ({
      status,
      label: diagnostics.checks[id],
      detail: cause?.message ?? detail,
    })),
    next: found.flatMap((check) => check.problem?.fix ?? []),
    aliases: [...(await readAliases(fleet.settings))].map(([alias, model]) => ({ alias, model })),
    runtime: {
      node: process.version,
      platform: process.platform,
      topology,
      inHerdrPane: process.env.HERDR_ENV === '1',
      machines,
      transport,
    },
  }
})

export const HERDR_READERS = [RESULT, LIST, INBOX, READ, DOCTOR]
