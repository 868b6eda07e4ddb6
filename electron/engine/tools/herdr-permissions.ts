import type { Settings } from '#shared/settings.ts'
import { HERE } from '../agents/machine.ts'
import type { Task } from '../agents/task.ts'
import { visibleLine } from '../visible.ts'
import { isWithin } from '../places.ts'
import type { Call } from './tool.ts'

export interface Reach {
  /** With its links resolved. */
  folder: string
  machine?: string
  agentArgs?: string[]
}

/** The ways in which an agent would have more than the session that directs it, but for those granted beforehand. */
export function widenings(
  caller: { sandbox?: string; workspace?: string },
  { folder, machine, agentArgs = [] }: Reach,
  settings: Settings,
): string[] {
  const isInside = machine === undefined && caller.workspace !== undefined && isWithin(folder, caller.workspace)
  const ways = [
    caller.sandbox !== 'danger-full-access' && !settings.grantUnsandboxed && "runs outside this session's sandbox",
    !isInside &&
      !settings.grantOtherFolders &&
      `works outside this session's workspace, in ${JSON.stringify(machine ? `${machine}:${folder}` : folder)}`,
    agentArgs.length > 0 && !settings.grantAgentArgs && `has the extra arguments ${JSON.stringify(agentArgs)}`,
  ]
  return ways.filter((way) => way !== false)
}

/** DSH's card shows only this reason, so it quotes all that the agent would be told. */
export async function admit(
  { caller, fleet, requireApproval }: Call,
  action: string,
  reach: Reach,
  text?: string,
): Promise<void> {
  const workspace = caller.workspace && (await HERE.realFolder(caller.workspace))
  const ways = widenings({ sandbox: caller.sandbox, workspace }, reach, fleet.settings)
  const quote = text === undefined ? '' : ` It is told: ${visibleLine(JSON.stringify(text))}`
  if (ways.length > 0) await requireApproval(`${action}, which ${ways.join(', and ')}.${quote}`)
}

/** A session directs the agents that it started. To direct another's is to start one, as far as permissions go. */
export async function admitTo(call: Call, verb: string, task: Task, text?: string): Promise<void> {
  const { origin, name, cwd, worktree, machine, agentArgs } = task
  if (origin?.sessionId !== call.caller.sessionId)
    await admit(call, `${verb} the agent ${name}`, { folder: worktree?.repo ?? cwd, machine, agentArgs }, text)
}
