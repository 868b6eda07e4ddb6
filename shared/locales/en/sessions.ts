export const imports = {
  drop: 'Drop to open',
  dropHint: 'Session logs, ZIPs from /export, or folders of them',
  notOnDisk: 'That is not a file on this computer. Save it first, and drop the saved file.',
  opened: 'Opened {{count}} logs.',
  someKnown: 'Opened {{count}} logs, of which {{known}} had been imported before.',
  known: '{{name}} was already imported.',
  moreRefused: '{{count}} more could not be opened.',
  remove: 'Remove import',
  removeTitle: 'Remove this import?',
  removeHint:
    'The app’s copy of {{name}} is deleted, with every session in it. The file that you imported is not touched.',
  confirmRemove: 'Remove',
  thisFile: 'this file',
}

export const welcome = {
  title: 'Drop a DSH log here',
  hint: 'No sessions were found under {{home}}. Drop a session log, a ZIP from /export or a folder anywhere on this window.',
  addFolder: 'Watch another folder',
}

export const kinds = { session: 'session', fork: 'fork', subagent: 'subagent', 'side-thread': 'side thread' }

export const list = {
  label: 'Sessions by project',
  filter: 'Filter sessions',
  imports: 'Imported',
  offer: { title: '{{agent}} keeps sessions here', accept: 'Add {{agent}}’s sessions', decline: 'Not now' },
  noProject: 'No project',
  orphan: 'parent missing',
  unreadable: 'unreadable',
  damaged: 'damaged',
  flawed: 'flawed',
  wasInterrupted: 'was interrupted',
  inBackground: 'in background',
  noTurns: 'no turns',
  outcome: 'Last turn',
  anyOutcome: 'Any outcome',
  states: { failures: 'Has failures', concerns: 'Has concerns', interrupted: 'Was interrupted', damaged: 'Has damage' },
  noMatch: 'No session matches',
  columns: {
    title: 'Session',
    project: 'Project',
    outcome: 'Outcome',
    lastAt: 'Last active',
    turns: 'Turns',
    toolCalls: 'Calls',
    failures: 'Failures',
    tokens: 'Tokens',
    cost: 'Cost',
  },
}
