import { hasVerdict, type Standing } from '#shared/attempts.ts'
import { isAgents } from '#shared/changes.ts'
import { toProblem } from '#shared/errors.ts'
import { kindOfFile } from '../log/checks/files.ts'
import { changedSince } from './changes/since.ts'
import { checkView } from './commands/check.ts'
import type { Fleet } from './fleet.ts'
import { tryMerge } from './git/merge.ts'
import { keptOf } from './kept.ts'
import { isInRound, type Task } from './task.ts'

export const STALE_PATHS = 20
/** An answer is given again for ten times as long as it took, so that watching a large repository stays cheap. */
const REUSE = { factor: 10, mostMs: 20_000 }

export async function checkNow(
  fleet: Fleet,
  task: Task,
  hasFolder: boolean,
): Promise<Pick<Standing, 'check' | 'problem'>> {
  const check = checkView(task)
  // Whether it held for the files of a worktree was put on record as that was removed.
  if (!check?.snapshot || !hasVerdict(check) || check.stale || !hasFolder) return { check }
  try {
    const changed = await changedSince(fleet.machine(task.machine), task, check.snapshot)
    const paths = changed.slice(0, STALE_PATHS).map(({ path }) => path)
    return { check: paths.length > 0 ? { ...check, stale: { paths } } : check }
  } catch (error) {
    return { check: { ...check, stale: { paths: [] } }, problem: toProblem(error) }
  }
}

async function isOnlyTests(fleet: Fleet, task: Task): Promise<boolean> {
  const kinds = ((await keptOf(fleet, task)).changes?.files.filter(isAgents) ?? []).map(({ path }) => kindOfFile(path))
  return kinds.includes('test') && kinds.every((kind) => kind === 'test' || kind === 'aside')
}

/** Looks at a task's files and its branch as they are now. It changes nothing in either. */
export async function standingOf(fleet: Fleet, task: Task): Promise<Standing> {
  const { worktree, commands, promptedAt } = task
  if (isInRound(task) || promptedAt === undefined || (!worktree?.from && !commands?.check))
    return { check: checkView(task) }
  const machine = fleet.machine(task.machine)
  const hasFolder = (await machine.realFolder(worktree?.path ?? task.cwd)) !== undefined
  const { check, problem } = await checkNow(fleet, task, hasFolder)
  const merge =
    worktree?.from && hasFolder ? await tryMerge(machine, worktree.path, worktree.from, task.artifactDir) : undefined
  return { check, problem, merge, isOnlyTests: check?.status === 'passed' && (await isOnlyTests(fleet, task)) }
}

/** For the window, which shows many and asks again and again. It looks at one task at a time on each machine. */
export class Standings {
  readonly #fleet: Fleet
  readonly #answers = new Map<string, { updatedAt: number; until: number; standing: Promise<Standing> }>()
  readonly #turns = new Map<string | undefined, Promise<unknown>>()

  constructor(fleet: Fleet) {
    this.#fleet = fleet
  }

  of(task: Task): Promise<Standing> {
    const { taskId, updatedAt, machine } = task
    const known = this.#answers.get(taskId)
    if (known?.updatedAt === updatedAt && Date.now() < known.until) return known.standing
    // Its wait counts too, or a table of many tasks would keep git busy without a break.
    const askedAt = Date.now()
    const look = (): Promise<Standing> =>
      standingOf(this.#fleet, task).finally(() => {
        answer.until = Date.now() + Math.min(REUSE.mostMs, REUSE.factor * (Date.now() - askedAt))
      })
    const standing = (this.#turns.get(machine) ?? Promise.resolve()).then(look, look)
    const answer = { updatedAt, until: Infinity, standing }
    this.#turns.set(machine, standing)
    this.#answers.set(taskId, answer)
    return standing
  }
}
