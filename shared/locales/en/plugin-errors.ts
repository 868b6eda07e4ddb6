const INSTALL = 'Install it in Settings, under Agent tools, or with "dsh-companion plugin install".'

export const pluginErrors = {
  'patch-unusable': {
    message: '{{name}} cannot be changed: {{detail}}',
    fix: 'Correct the file, and try again. It was left as it is.',
  },
  'not-confirmed': { message: 'Nothing was changed.', fix: 'Answer y, or add --yes.' },
  'plugin-missing': { message: 'The plugin is not installed in {{name}}.', fix: INSTALL },
  'plugin-outdated': {
    message: 'The installed plugin is from another version.',
    fix: INSTALL,
  },
  'plugin-unloaded': {
    message: 'No running DSH has loaded the plugin.',
    fix: 'Start DSH. If it is running, restart it, and look in its output for lines from dsh-companion.',
  },
  'plugin-broken': {
    message: 'The plugin does not work inside DSH ({{detail}}).',
    fix: 'Install it again, and restart DSH. If that does not help, report it with this message.',
  },
  'no-sign-in': {
    message: 'This DSH gives the plugin no sign-in to hand over. Its desktop app may have none.',
    fix: 'Sessions can be read and the tools work, but to send and answer from this app, run "dsh web" instead.',
  },
  'tools-off': {
    message: 'The agent tools are turned off.',
    fix: 'The user can turn them on in Settings, under Agent tools.',
  },
  'plugin-stale': {
    message: 'DSH is still running an earlier copy of the plugin.',
    fix: 'Restart DSH.',
  },
  'plugin-twice': {
    message: 'The plugin is mounted twice, and the second mount does nothing.',
    fix: "Remove one: its row in cordis.patch.yml, or its package in DSH's own list of plugins.",
  },
  'tool-taken': {
    message: 'Another plugin already has these tools, so ours are not offered: {{name}}.',
    fix: 'Remove dsh-cross-session, dsh-herdr or dsh-developer from DSH, and restart it.',
  },
  'service-missing': {
    message: 'This DSH lacks the service {{name}}, which is needed for {{detail}}.',
    fix: "Use DSH's web or desktop profile, or add the plugin that provides the service.",
  },
  'tools-stopped': {
    message: "DSH Companion's engine stopped during the call, and is being restarted.",
    fix: 'It may have acted first. Look before you send or spawn again.',
  },
  'bad-arguments': {
    message: 'Bad arguments: {{detail}}',
    fix: 'Correct them, and call again.',
  },
  'more-privileged': {
    message: 'That session has more permissions ({{name}}) than this one ({{detail}}).',
    fix: 'Give your answer here, where it can be read, or ask the user to relay it.',
  },
  'reply-loop': {
    message: 'This session has sent that one {{max}} messages since a person last wrote in either.',
    fix: 'Stop here, and tell the user where things stand.',
  },
  'not-approved': {
    message: "This needs the user's approval, which was not given ({{detail}}).",
    fix: "Do not try another way. The user can allow it beforehand in DSH Companion's settings.",
  },
  'dialog-for-user': {
    message: 'The agent is showing a dialog, which only the user may answer.',
    fix: "It is in DSH Companion's Inbox. This session is told when the agent finishes.",
  },
  'outside-workspace': {
    message: "{{name}} is not a file inside this session's workspace.",
    fix: 'Ask the user to copy the log into the workspace.',
  },
}
