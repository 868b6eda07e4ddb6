import { AppError, fail, toProblem } from '#shared/errors.ts'
import { makesCommit, shortId, type Landed, type LandingPlan } from '#shared/landing.ts'
import { discardsWork } from '#shared/worktrees.ts'
import { checked } from '../engine/agents/commands/check.ts'
import type { Fleet } from '../engine/agents/fleet.ts'
import { clearAway, leftovers } from '../engine/agents/landing/clean-up.ts'
import { land, planLanding } from '../engine/agents/landing/land.ts'
import { standingLanding, undoLanding } from '../engine/agents/landing/undo.ts'
import { lossText } from '../engine/agents/loss-text.ts'
import { settled } from '../engine/agents/reconcile.ts'
import { checkText } from '../engine/agents/standing-text.ts'
import { ownTask } from '../engine/agents/target.ts'
import { nameOf, type Task } from '../engine/agents/task.ts'
import { isAgreed } from './confirm.ts'
import { plural, printJson, printLines, type OutputOptions } from './output.ts'

export interface LandOptions extends OutputOptions {
  squash?: boolean
  message?: string
  acceptHooks?: boolean
  undo?: boolean
  yes?: boolean
  force?: boolean
  discardWork?: string | boolean
}

const MARKS = { added: 'A', deleted: 'D', changed: 'M' }

function planLines(task: Task, plan: LandingPlan, { squash = false, message = plan.message }: LandOptions): string[] {
  const { branch, checkout, files, commits, leftOut, behind, changedHooks, dirty, author, check } = plan
  const how = squash ? 'as one commit' : behind > 0 ? 'with a merge commit' : 'by a fast-forward'
  return [
    `${nameOf(task)} lands on ${branch} ${how}. Nothing is pushed.`,
    ...files.map(({ path, change }) => `  ${MARKS[change]} ${path}`),
    ...commits.map(({ id, subject }) => `Commit: ${id} ${subject}`),
    makesCommit(plan, squash) && `New commit, by ${author}: ${message}`,
    leftOut.length > 0 && `Left out, since the set-up or the check made them: ${leftOut.join(', ')}`,
    dirty > 0 && `Your uncommitted work in ${checkout} (${plural(dirty, 'file')}) stays as it is.`,
    check && `Check: ${checkText(check)}`,
    changedHooks.length > 0 &&
      `Hooks that have changed since the task began, and will run as you: ${changedHooks.join(', ')}`,
  ].filter((line) => typeof line === 'string')
}

function print({ json }: OutputOptions, value: object, lines: string[]): void {
  if (json) printJson(value)
  else printLines(lines)
}

/** With --json, standard error holds one error or nothing, so nothing is asked. */
async function confirm(
  question: string,
  lines: string[],
  { json, yes }: LandOptions,
  signal: AbortSignal,
): Promise<void> {
  if (!json) printLines(lines)
  if (!yes && (json || !(await isAgreed(question, signal)))) fail('not-confirmed')
}

async function landOnce(fleet: Fleet, task: Task, options: LandOptions, signal: AbortSignal): Promise<Landed> {
  const plan = await planLanding(fleet, task)
  if (plan.mustSquash && !options.squash) fail('must-squash', { name: plan.branch })
  const question = plan.changedHooks.length > 0 ? 'Accept those hooks, and land it?' : 'Land it?'
  await confirm(question, planLines(task, plan, options), options, signal)
  const { squash, message, acceptHooks = !options.yes } = options
  return land(fleet, task, { stamp: plan.stamp, squash, message, acceptHooks }, signal)
}

export async function landCommand(
  fleet: Fleet,
  target: string,
  options: LandOptions,
  signal: AbortSignal,
): Promise<void> {
  const { taskId } = await ownTask(fleet, target)
  const task = await settled(fleet, taskId, 0)
  if (options.undo) {
    const undone = await undoLanding(fleet, task)
    return print(options, undone, [
      `${undone.branch} is back at ${shortId(undone.commit)}. The work is on ${task.worktree!.branch}.`,
    ])
  }
  await checked(fleet, taskId, Infinity, { signal, seesThrough: true })
  // It may have been landed by a run that was killed before it could say so.
  const landed = await landOnce(fleet, task, options, signal).catch(async (error: unknown) => {
    const earlier = toProblem(error).reason === 'nothing-to-land' && (await standingLanding(await fleet.task(taskId)))
    return earlier || Promise.reject(error)
  })
  print(options, landed, [
    `It is on ${landed.branch} as ${shortId(landed.commit)}.`,
    ...(landed.warning ? `Warning: a hook failed afterwards. ${landed.warning}`.split('\n') : []),
    `To take it back: dsh-companion agents land ${taskId} --undo`,
    `To remove the worktrees and branches: dsh-companion agents clean-up ${taskId}`,
  ])
}

/** Whatever can be known to refuse does so before any of them goes. */
export async function cleanUpCommand(
  fleet: Fleet,
  target: string,
  options: LandOptions,
  signal: AbortSignal,
): Promise<void> {
  const all = await leftovers(fleet, await ownTask(fleet, target))
  if (all.length === 0) return print(options, { removed: [] }, ['Nothing is left to remove.'])
  for (const { name, isAtWork, problem } of all) {
    if (problem) throw new AppError(problem)
    if (isAtWork && !options.force) fail('still-at-work', { name })
  }
  const losses = all.flatMap(({ name, loss }) => (loss && discardsWork(loss) ? `${name} has ${lossText(loss)}` : []))
  if (options.yes && !options.discardWork && losses.length > 0) fail('would-discard', { detail: losses.join('; ') })
  const lines = all.map(({ id, name, loss }) => `  ${name} (${id})${loss ? `, with ${lossText(loss)}` : ''}`)
  const question = losses.length > 0 ? 'Discard those files, and remove them?' : 'Remove them?'
  await confirm(question, ['These are closed, and lose their worktrees and branches:', ...lines], options, signal)
  const removed: { taskId: string; kept: string[] }[] = []
  for (const { id, loss } of all)
    removed.push({
      taskId: id,
      kept: await clearAway(fleet, await fleet.task(id), { force: options.force, discardWork: loss?.stamp }),
    })
  print(options, { removed }, [
    `Removed ${plural(removed.length, 'task')}.`,
    ...removed.flatMap(({ kept }) => kept.map((name) => `Commits were kept in ${name}`)),
  ])
}
