const LOOK_FIRST = "Look at the agent's pane before you try again."

export const agentErrors = {
  'herdr-missing': {
    message: 'herdr, which runs the agents, was not found.',
    fix: 'Install herdr 0.9.0 or later from github.com/herdrdev/herdr, or give its path in Settings.',
  },
  'herdr-stopped': {
    message: 'The herdr server is not running.',
    fix: 'Run "herdr" in a terminal, or "herdr server".',
  },
  'machine-down': {
    message: 'The machine {{name}} cannot be reached: {{detail}}',
    fix: 'Check that ssh reaches it without asking for anything, and that herdr runs there.',
  },
  'herdr-too-old': {
    message: 'This needs herdr {{name}} or later, and found {{detail}}.',
    fix: 'Update herdr, and restart its server.',
  },
  'herdr-mismatch': {
    message: 'The herdr program and its running server are different versions.',
    fix: 'Restart the herdr server.',
  },
  'herdr-garbled': {
    message: 'herdr gave no usable reply, so it may or may not have acted: {{detail}}',
    fix: LOOK_FIRST,
  },
  'herdr-refused': {
    message: 'herdr refused: {{detail}}',
    fix: 'Correct what it names, and try again.',
  },
  'herdr-timeout': { message: 'herdr did not finish in time: {{detail}}', fix: LOOK_FIRST },
  'agent-not-found': {
    message: 'herdr has no such agent: {{detail}}',
    fix: 'It may have exited. Look at the list of agents.',
  },
  'pane-gone': {
    message: 'The agent is no longer in its pane.',
    fix: 'Resume the task, or start a new one if its kind cannot be resumed.',
  },
  'agent-blocked': {
    message: 'The agent is showing a dialog or a picker, so nothing was sent.',
    fix: 'Answer or close it in the pane first.',
  },
  'editor-not-empty': {
    message: 'The editor of {{name}} holds text that the prompt would be joined to, so nothing was sent.',
    fix: 'Send or clear that text in the pane, and try again.',
  },
  'editor-unrecognised': {
    message: 'The screen of {{name}} cannot be checked for a dialog or a draft, so nothing was sent.',
    fix: 'Look at the pane. If its editor is ready and empty, choose Type it now, or add --go-ahead.',
  },
  'task-unsent': {
    message: 'The agent {{name}} has not had its task yet, so the follow-up was not sent.',
    fix: 'Look at the task, which says what it waits for.',
  },
  'nothing-to-send': {
    message: 'The task {{name}} has no prompt that waits to be typed.',
    fix: 'Send it a follow-up.',
  },
  'not-stopped': {
    message: 'The agent {{name}} was told to stop, and has not been seen to.',
    fix: 'Look at its pane. Closing the task ends the agent.',
  },
  'dialog-changed': {
    message: 'The agent’s screen is not one that you were shown, so no key was sent.',
    fix: 'Read what it shows now, and answer that.',
  },
  'pane-size-unknown': {
    message: 'The width of this pane cannot be measured, so taking control would resize it in herdr too.',
    fix: 'Agree to that, or type in herdr itself.',
  },
  'agent-stalled': {
    message: 'The agent has not visibly reacted to its last prompt, which may or may not have arrived.',
    fix: LOOK_FIRST,
  },
  'agent-busy': {
    message: 'The task {{name}} is still under way.',
    fix: 'Wait for it, or interrupt it.',
  },
  'agent-suspended': {
    message: 'The agent {{name}} is suspended in its pane, as by Ctrl+Z.',
    fix: 'Type fg in its pane to let it go on, or close the task.',
  },
  'already-open': { message: 'The agent of {{name}} is still in its pane.', fix: 'Send it a follow-up.' },
  'pane-in-use': {
    message: 'Starting {{name}} again would close its pane, where the agent is at other work.',
    fix: 'Wait for that, or stop it in the pane.',
  },
  'other-herdr': {
    message: 'The task {{name}} is in another herdr session, at {{detail}}.',
    fix: 'To see its pane or act on it, point HERDR_SESSION or the socket in Settings at that session.',
  },
  'agent-failed': {
    message: 'The agent failed with “{{detail}}”.',
    fix: 'Put right what it names, and send a follow-up to try again.',
  },
  'turn-interrupted': {
    message: 'The agent was interrupted before it had finished.',
    fix: 'Look at what it has changed, and send a follow-up if it should go on.',
  },
  'turn-cut-off': {
    message: 'The agent was cut off before it had finished.',
    fix: 'Look at what it has changed, and send a follow-up to let it go on. If it has no pane, first start herdr or resume the task.',
  },
  'answer-cut-off': {
    message: "The agent's answer was cut off at the model's limit on output.",
    fix: 'Send a follow-up to let it go on.',
  },
  'result-unknown': {
    message: 'The agent has stopped, and neither a transcript nor result.md says how its work went.',
    fix: 'Look at its pane and its changes, or ask it in a follow-up to write result.md.',
  },
  'shell-busy': {
    message: "The new pane's shell was still starting after {{max}} s, so the agent was not started.",
    fix: "Shorten the shell's start-up files, or raise startTimeoutMs in Settings. Then start the task again.",
  },
  'shell-asks': {
    message: "The new pane's shell is waiting for an answer, so the agent was not started: {{detail}}",
    fix: "Answer it in the pane, or keep the shell's start-up files from asking. Then start the task again.",
  },
  'gone-before-task': {
    message: 'The agent or herdr stopped before the task had been sent.',
    fix: 'Nothing was sent. Start it again if you still want it.',
  },
  'spawning-off': {
    message: 'Starting agents is turned off.',
    fix: 'Turn it on in Settings, under Agents.',
  },
  'not-started': {
    message: 'The agent did not start: {{detail}}',
    fix: "Look at its pane. The agent's program must be on the PATH of herdr's server.",
  },
  'name-taken': {
    message: 'An agent named {{name}} is already running.',
    fix: 'Choose another name, or leave it out.',
  },
  'queue-full': {
    message: 'All {{max}} slots are in use, and the queue has no room.',
    fix: 'Wait for an agent to finish, or raise the limits in Settings.',
  },
  'queue-timeout': {
    message: 'No slot came free in time. Nothing was started.',
    fix: 'Answer or close a blocked agent, or raise the limits in Settings.',
  },
  'already-queued': {
    message: '{{name}} is already waiting in the queue, so this was not sent.',
    fix: 'Wait for its turn, or take it out of the queue first.',
  },
  'not-queued': {
    message: '{{name}} is not waiting in the queue.',
    fix: 'Its turn may just have come. Interrupt it, or close it.',
  },
  'already-started': {
    message: '{{name}} is under way, or has already had its task.',
    fix: 'Send it a follow-up, resume it, or start a new one.',
  },
  'start-cut-short': {
    message: 'The app stopped before the agent had started.',
    fix: 'Nothing was sent. Start it again if you still want it.',
  },
  'still-at-work': { message: 'The task {{name}} is still under way.', fix: 'Wait for it, or interrupt it.' },
  'bad-name': {
    message: 'A name may have {{max}} characters, on one line.',
    fix: 'Choose a shorter name, or leave it out.',
  },
  'folder-not-allowed': {
    message: '{{name}} is outside the folders that agents may work in.',
    fix: 'Choose another folder, or allow this one in Settings.',
  },
  'no-such-folder': {
    message: '{{name}} is not a folder there.',
    fix: 'Give the full path of a folder that exists.',
  },
  'no-such-machine': {
    message: 'The machine {{name}} is not set up for this.',
    fix: 'In Settings, list it under Machines, with an SSH target or as mounted.',
  },
  'no-such-model': {
    message: '{{name}} is neither an alias in {{detail}} nor of the form provider/model.',
    fix: "Spell the alias exactly, or leave the model out to get the agent's own.",
  },
  'takes-no-model': {
    message: 'A model or thinking level cannot be chosen for {{name}}.',
    fix: "Leave them out, or pass the agent's own flag as an extra argument.",
  },
  'takes-no-effort': {
    message: 'A thinking level cannot be chosen for {{name}}.',
    fix: "Leave it out, and set it in the agent's own configuration.",
  },
  'no-such-effort': { message: '{{name}} has no such thinking level.', fix: 'Choose one of {{detail}}.' },
  'model-needs-provider': {
    message: '{{name}} takes a model as provider/model.',
    fix: "Write it so, or leave the model out to get the agent's own.",
  },
  'bad-spawn': {
    message: 'The value of "{{name}}" cannot be used.',
    fix: 'It must not be empty or too long, and may hold no control characters.',
  },
  'command-too-long': {
    message: "The text does not fit on herdr's command line, which on Windows holds 32,767 characters.",
    fix: 'Put it in a file, and name the file instead. Nothing was cut or sent.',
  },
  'prompt-too-long': {
    message: 'The text has {{length, number}} bytes, and the limit is {{max, number}}.',
    fix: 'Put it in a file, and name the file instead. Nothing was cut or sent.',
  },
  'no-such-kind': {
    message: 'herdr knows no kind of agent called {{name}}.',
    fix: 'Choose another default kind in Settings.',
  },
  'git-failed': {
    message: 'git failed: {{detail}}',
    fix: 'Correct what git names, and try again. A new worktree needs a repository with at least one commit.',
  },
  'snapshot-failed': {
    message: "The folder's snapshot could not be taken or read: {{detail}}",
    fix: 'Check that the disk has room, and have git ignore files that you cannot read. No prompt is sent without a snapshot.',
  },
  'too-many-files': {
    message: 'The repository has more than {{max}} files, which is too many for a snapshot.',
    fix: 'Have git ignore what is generated, or give the agent a worktree.',
  },
  'snapshots-deleted': {
    message: 'The snapshots of this task were deleted, 30 days after it was closed.',
    fix: 'Its diff can still be read.',
  },
  'no-such-round': {
    message: 'The task has no such round. It has had {{max}}.',
    fix: 'Rounds are counted from 1.',
  },
  'not-changed': {
    message: 'The agent has not changed {{name}}, or not in that round.',
    fix: "Give the path as the task's diff has it, from the top of the repository.",
  },
  'not-kept': {
    message: 'No earlier version of {{name}} was kept.',
    fix: 'Snapshots leave out ignored and very large files, and tasks of 0.1.0 or of dsh-herdr began without one.',
  },
  'nothing-to-undo': {
    message: '{{name}} has not been restored, so there is nothing to undo.',
    fix: 'Nothing was changed.',
  },
  'restore-blocked': {
    message: '{{name}} cannot be restored, because {{detail}} is in its way.',
    fix: 'Move that aside, and try again.',
  },
  'restore-at-work': {
    message: '{{name}} is still at work on these files.',
    fix: 'Wait until its round ends, or interrupt it.',
  },
  'no-such-branch': {
    message: 'The repository has no local branch {{name}}.',
    fix: 'Choose one that "git branch" lists.',
  },
  'bad-attempts': { message: 'There can be 1 to {{max}} attempts.', fix: 'Ask for a number in that range.' },
  'bad-attempt-list': {
    message: '{{name}} must have one value, or one for each of the {{max}} attempts.',
    fix: 'Separate them with commas. An empty one stands for the usual.',
  },
  'set-up-failed': {
    message: 'The set-up command failed, so the agent was not started: {{detail}}',
    fix: 'Its output is in {{name}}. Put that right, and start the task again.',
  },
  'set-up-timeout': {
    message: 'The set-up command did not finish in time, so the agent was not started.',
    fix: 'Its output is in {{name}}. If it needs longer, raise the limit in Settings.',
  },
  'check-needs-git': {
    message: 'A check needs a git repository, and {{name}} is in none.',
    fix: 'Run "git init" there, or start the task without a check.',
  },
  'no-check': {
    message: '{{name}} was started without a check.',
    fix: 'Add one to the task in the window, or give --check when you start a task.',
  },
  'cannot-check': {
    message: '{{name}} is at work, has not begun, or has been closed.',
    fix: 'A check runs on an open task whose round has ended.',
  },
  'no-commit': {
    message: 'The repository of {{name}} has no commit.',
    fix: 'A worktree needs one. Commit something, or work without a worktree.',
  },
  'unmerged-work': {
    message: 'The worktree was not removed. It has {{detail}}.',
    fix: 'Save what you need, or confirm the removal. The branch is kept either way.',
  },
  'work-changed': {
    message: 'The worktree has changed since you were asked, so it was not removed. It now has {{detail}}.',
    fix: 'Save what you need, or confirm the removal again. The branch is kept either way.',
  },
  'work-for-user': {
    message: 'The worktree was not removed. It has {{detail}}.',
    fix: 'Only the user can discard files, in DSH Companion. Close the task without remove_worktree. Unmerged commits alone need force.',
  },
  'worktree-in-use': {
    message: '{{name}} is working in this worktree, or waiting to.',
    fix: 'Wait for it, or close it first.',
  },
  'task-not-found': {
    message: 'There is no task or agent {{name}}.',
    fix: 'Look at the list of agents.',
  },
  'not-ours': {
    message: 'That agent was not started here.',
    fix: 'Manage it in herdr itself.',
  },
  'unconfirmed-pane': {
    message: 'The pane {{name}} matches this task by name, kind and folder, but its terminal is not the one on record.',
    fix: 'Look at the pane, and confirm that it is this task.',
  },
  'no-transcript': {
    message: 'This task has no transcript.',
    fix: 'pi, Claude Code, Codex and opencode have one once they have had a prompt, and pi only after "herdr integration install pi".',
  },
  'spawn-aborted': { message: 'The task was cancelled.', fix: 'Start it again if you still want it.' },
  'state-unusable': {
    message: '{{name}} cannot be used: {{detail}}',
    fix: 'Check its permissions and the free space. Nothing was overwritten.',
  },
  'state-kept-aside': {
    message: 'The record of tasks was damaged, so a new one was begun.',
    fix: 'The old one was kept as {{name}}. The agents themselves go on.',
  },
  'no-editor': {
    message: 'The editor could not be started. {{detail}}',
    fix: 'Set the editor command in Settings, under Agents.',
  },
  'no-pi-integration': {
    message: "herdr's pi integration is missing or outdated, so pi tasks have no transcript.",
    fix: 'Run "herdr integration install pi".',
  },
  'no-agent-program': {
    message: '{{name}} was not found on this PATH, or does not run.',
    fix: "Install it if you want to use it, unless herdr's server finds it on its own PATH.",
  },
  'not-signed-in': {
    message: '{{name}} is installed ({{detail}}), and says that it is not signed in.',
    fix: "Run it and sign in, unless it gets a key or a provider from herdr's environment or its own configuration.",
  },
  'no-pi': {
    message: 'pi was not found on this PATH.',
    fix: "Install @earendil-works/pi-coding-agent, unless herdr's server finds it on its own PATH.",
  },
}

/** On the command line, these take the place of `fix`. The window has no flags to offer. */
export const commandFixes = {
  'still-at-work': 'Wait for it or interrupt it. To close it anyway, use --force.',
  'unmerged-work': 'Save what you need, or confirm the removal with --discard-work. The branch is kept either way.',
  'work-changed': 'Save what you need, or confirm this too with --discard-work. The branch is kept either way.',
  'unconfirmed-pane': 'Look at the pane, and confirm that it is this task, or use --confirm.',
  'dialog-changed': 'Read what it shows now with "dsh-companion agents result", and answer that.',
  'task-not-found': 'See "dsh-companion agents list".',
  'already-queued': 'Wait for its turn, or take it out of the queue with "dsh-companion agents cancel".',
}
