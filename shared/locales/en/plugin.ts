export const plugin = {
  label: 'Plugin',
  hint: 'Gives DSH’s own agents tools to read and message each other’s sessions, and to start herdr agents. It works with this window closed.',
  states: {
    missing: 'Not installed',
    outdated: 'Installed, from another version',
    installed: 'Installed. No running DSH has loaded it',
    broken: 'Installed, but not working',
    loaded: 'Installed, and loaded by DSH',
  },
  install: 'Install…',
  update: 'Update…',
  reinstall: 'Install again…',
  remove: 'Remove…',
  titles: { install: 'Install the plugin', remove: 'Remove the plugin' },
  effects: {
    install: 'A copy of the plugin goes into {{folder}}.',
    remove: 'The copy in {{folder}} is deleted, unless DSH’s own list of plugins has it.',
  },
  change: 'DSH’s patch file changes like this, and a backup is kept beside it:',
  noChange: 'DSH’s patch file stays as it is.',
  confirm: { install: 'Install', remove: 'Remove' },
  desktop: 'In DSH’s desktop app, choose Plugins > Add plugin, and give it this folder:',
}
