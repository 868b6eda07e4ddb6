export const landingErrors = {
  'lands-elsewhere': {
    message: 'Landing is not offered for a task on another machine.',
    fix: 'Commit and merge its work with git on {{name}}.',
  },
  'no-worktree-to-land': {
    message: '{{name}} has no worktree, so its changes are in your checkout already.',
    fix: 'Commit them with git.',
  },
  'no-branch-to-land-on': {
    message: 'No branch is on record for this task to land on.',
    fix: 'Commit its work in {{name}}, and merge it with git.',
  },
  'worktree-gone': {
    message: 'Its worktree, {{name}}, is gone.',
    fix: 'If its branch has the work, merge that with git.',
  },
  'branch-gone': { message: 'The branch {{name}} is gone.', fix: "Make it again, or merge the task's work with git." },
  'nothing-to-land': { message: 'There is nothing here that {{name}} lacks.', fix: 'Nothing was changed.' },
  'land-too-early': { message: '{{name}} has not finished its round.', fix: 'Wait for it, or interrupt it.' },
  'check-under-way': { message: 'The check of {{name}} has not ended.', fix: 'Wait for it, or cancel it.' },
  'changed-since-review': {
    message: 'These files have changed since the state that was to land: {{detail}}',
    fix: 'Review them, and land again.',
  },
  'plan-changed': {
    message: '{{name}}, the work or a hook has changed since the landing was shown.',
    fix: 'Nothing was landed. Look at it again.',
  },
  'work-unfinished': {
    message: 'The agent has left a {{detail}} unfinished in its worktree.',
    fix: 'Ask it to finish that.',
  },
  'work-unresolved': {
    message: 'The agent has left conflicts unresolved in {{detail}}',
    fix: 'Ask it to resolve them.',
  },
  'work-in-repository': {
    message: 'Some of the work is in a submodule or a repository of its own, and would not land: {{detail}}',
    fix: 'Commit and push it there first, or remove it.',
  },
  'land-conflict': {
    message: 'The work conflicts with {{name}} in {{detail}}',
    fix: 'Nothing was changed. Ask the agent to merge {{name}} and resolve that.',
  },
  'must-squash': {
    message: 'A merge would bring back commits that {{name}} has dropped or squashed.',
    fix: 'Squash it.',
  },
  'in-the-way': {
    message: 'This would overwrite what you have not committed in {{name}}: {{detail}}',
    fix: 'Nothing was changed. Commit, stash or move those files, and try again.',
  },
  'checkout-unfinished': {
    message: 'A {{detail}} is under way in {{name}}.',
    fix: 'Finish or abort it, and try again.',
  },
  'git-locked': {
    message: 'git is at work in the repository, or was stopped there.',
    fix: 'Try again. If no git is running, first delete {{detail}}',
  },
  'no-identity': { message: 'git does not know who you are.', fix: 'Set user.name and user.email with "git config".' },
  'no-message': { message: 'The commit has no message.', fix: 'Write one.' },
  'hooks-changed': {
    message: 'Hooks have changed since the task began, and would run as you: {{detail}}',
    fix: 'Read them, and say that you accept them.',
  },
  'hook-failed': {
    message: 'The {{name}} hook failed: {{detail}}',
    fix: 'Nothing was landed. Ask the agent to mend what it names, or change the message.',
  },
  'hook-timeout': {
    message: 'The {{name}} hook did not end in {{max}} minutes.',
    fix: 'Nothing was landed. It may be waiting for a terminal, which it does not get.',
  },
  'hook-rewrote': {
    message: 'These files changed in the worktree while the hooks ran: {{detail}}',
    fix: 'Nothing was landed. Review them as they are now, and land again.',
  },
  'landing-failed': {
    message: 'git failed: {{detail}}',
    fix: 'Correct what git names, and try again. Landing needs git 2.38.',
  },
  'would-discard': { message: 'Nothing was removed: {{detail}}', fix: 'Save what you need, or add --discard-work.' },
  'not-landed': { message: '{{name}} has no landing to undo.', fix: 'Nothing was changed.' },
  'landing-gone': { message: 'The commit that was landed is no longer on {{name}}.', fix: 'There is nothing to undo.' },
  'landing-pushed': {
    message: 'It cannot be undone, since it has been pushed: {{detail}}',
    fix: 'Use "git revert" to take it back.',
  },
  'landing-built-on': {
    message: 'It cannot be undone, since it has been built on: {{detail}}',
    fix: 'Use "git revert" to take it back.',
  },
}

/** On the command line, these take the place of `fix`. */
export const landingFixes = {
  'changed-since-review':
    "The command lands the state at the round's end. Take the change back, or review and land it in the window.",
  'land-conflict':
    'Nothing was changed. Ask the agent to merge {{name}} and resolve that, with "dsh-companion agents message".',
  'must-squash': 'Use --squash.',
  'hooks-changed': 'Read them, and add --accept-hooks.',
  'hook-rewrote': 'Nothing was landed. Review and land them in the window, or send the agent a follow-up.',
}
