import { InvalidArgumentError, Option, type Command } from 'commander'
import { MESSAGE_KINDS, ROLES, THINKING_LEVELS } from '#shared/agents.ts'
import { MAX_ATTEMPTS } from '#shared/attempts.ts'
import { KIND_NAMES } from '../engine/agents/kinds/kinds.ts'
import type { commands } from './agents.ts'

function wholeNumber(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('It must be a whole number.')
  return Number(text)
}

/** Describes `dsh-companion agents`. The code behind it is loaded only when one of them runs. */
export function addAgentCommands(program: Command, signal: AbortSignal): void {
  const agents = program.command('agents').description('start and manage coding agents in herdr')
  const add = (name: keyof typeof commands, args: string, description: string): Command => {
    const command = agents
      .command(`${name} ${args}`.trim())
      .description(description)
      .option('--json', 'print one JSON value')
    return command.action(async () =>
      (await import('./agents.ts')).commands[name](command.args, command.opts(), signal),
    )
  }
  const machine = ['--machine <label>', 'on another machine'] as const
  const timeout = ['--timeout-ms <ms>', 'how long to wait', wholeNumber] as const
  const confirm = ['--confirm', 'accept a pane that matches the task by name, kind and folder'] as const

  add('list', '', 'list the tasks, and the agents that others started')
    .option('--owned-only', 'only our tasks')
    .option(...machine)
  add('spawn', '<prompt>', 'start an agent on a task, and wait for its result')
    .option('--kind <kind>', `${KIND_NAMES.common} or another that herdr knows`)
    .option('--model <model>', KIND_NAMES.models)
    .addOption(new Option('--thinking <level>', `the effort, ${KIND_NAMES.levels}`).choices(THINKING_LEVELS))
    .addOption(new Option('--role <role>').choices(ROLES))
    .option('--name <name>', "the agent's name")
    .option('--cwd <folder>', 'where it works (default: here)')
    .option(
      '--agent-arg <argument>',
      'an extra argument for the agent; may be repeated',
      (value: string, earlier?: string[]) => [...(earlier ?? []), value],
    )
    .option('--client-task-id <key>', 'a second spawn with this key gives the first task')
    .option('--isolated', 'in a git worktree of its own')
    .option('--from <branch>', 'in a worktree made from this branch')
    .option(
      '--attempts <n>',
      `start up to ${MAX_ATTEMPTS}, each in a worktree; --kind and --model may then list one for each, with commas`,
      wholeNumber,
    )
    .option('--set-up <command>', "run this in a new worktree first, in place of the folder's own")
    .option('--check <command>', "run this when a round ends, in place of the folder's own")
    .option('--no-wait', 'return once it has the task')
    .option('--queue', 'do not wait: without a free slot, leave it in the queue for as long as it takes')
    .option(...timeout)
    .option(...machine)
  add('result', '<target>', "wait for a task's result, and print it")
    .option('--no-wait', 'print it as it is now')
    .option(...timeout)
    .option(...machine)
  add('compare', '<target>', 'show a task beside the attempts that were started with it')
  add('check', '<target>', "run a task's check on its files as they are now").option(
    '--cancel',
    'stop its check, or its set-up command',
  )
  add('message', '<target> <text>', 'send a follow-up')
    .addOption(new Option('--kind <kind>').choices(MESSAGE_KINDS))
    .option('--round <n>', 'the round of a review', wholeNumber)
    .option('--wait', 'wait until the agent has dealt with it')
    .option('--go-ahead', 'for a screen that cannot be checked: you have seen that its editor is ready and empty')
    .option(...timeout)
    .option(...machine)
  add('send', '<target>', 'type a task that waits for your go-ahead, or an unconfirmed prompt again').option(...confirm)
  add('keys', '<target> <keys...>', 'answer a dialog, with keys such as down and enter').option(...confirm)
  add('interrupt', '<target>', 'stop what the agent is doing').option(...confirm)
  add('resume', '<target>', `reopen a task whose pane is gone (for ${KIND_NAMES.resumable})`)
  add('restore', '<target> <files...>', 'put files back as they were before the agent changed them')
    .option('--round <n>', 'as at the start of this round', wholeNumber)
    .option('--staged', "the version that was in git's index")
    .addOption(new Option('--undo', 'put back what the last restore replaced').conflicts(['round', 'staged']))
  add('land', '<target>', "show what landing a task's work on its branch would do, and do it")
    .option('--squash', 'as one commit')
    .option('-m, --message <text>', "the commit's message (default: the task's title)")
    .option('--yes', 'do not ask')
    .option('--accept-hooks', 'with --yes: even if hooks have changed since the task began')
    .addOption(new Option('--undo', 'take the landing back').conflicts(['squash', 'message', 'acceptHooks']))
  add('clean-up', '<target>', 'close a task and the attempts started with it, and remove their worktrees and branches')
    .option('--yes', 'do not ask')
    .option('--discard-work', 'with --yes: even if they have files that are nowhere else')
    .option('--force', 'even those that are at work')
  add('start', '<target>', 'start a task again whose start failed or was cancelled')
  add('cancel', '<target>', 'take a task, or its follow-up, out of the queue')
  add('close', '<target>', 'close a task and its pane')
    .option('--force', 'even if it is at work')
    .option('--remove-worktree', 'remove its worktree too; the branch stays')
    .option('--discard-work', 'even if the worktree has unmerged commits, or files that are nowhere else')
    .option(...confirm)
}
