export const screens = {
  label: 'Screens',
  sessions: 'Sessions',
  failures: 'Failures',
  usage: 'Usage',
  health: 'Health',
  agents: 'Agents',
  inbox: 'Inbox',
  settings: 'Settings',
}

export const commands = {
  open: 'Open a log…',
  'new-session': 'New session…',
  'new-agent': 'New agent…',
  sessions: 'Sessions',
  agents: 'Agents',
  inbox: 'Inbox',
  'open-folder': 'Open a folder…',
  'all-sessions': 'All sessions',
  failures: 'Failures across sessions',
  usage: 'Usage and cost',
  health: 'Health of the logs, and repair',
  'share-session': 'Export the session…',
  'share-row': 'Copy the row as Markdown…',
  'save-report': 'Save report',
  samples: 'Open the sample sessions',
  settings: 'Settings',
  help: 'Shortcuts',
  search: 'Search all sessions',
  back: 'Back',
  forward: 'Forward',
}

export const help = {
  screens: 'Go to a screen',
  landmarks: 'Go to the next list or pane',
  search: 'Search all sessions, or run a command',
  open: 'Open a log',
  find: 'Find in this session',
  rows: 'Next and previous row',
  failures: 'Next and previous failure',
  share: 'Copy the selected row as Markdown',
  zoom: 'Zoom the timeline in and out (or Ctrl + wheel)',
  pan: 'Pan the timeline (or drag)',
  fit: 'Fit the whole session',
  deselect: 'Clear the selection',
  rename: 'Rename the session',
  pin: 'Pin it, or unpin it',
  archive: 'Archive it, or restore it',
  history: 'Back and forward',
}

export const status = {
  looking: 'Looking for sessions…',
  indexing: 'Indexing, {{count, number}} to go',
  indexed_one: '{{count, number}} session indexed',
  indexed_other: '{{count, number}} sessions indexed',
  importing: 'Copying {{name}}',
  problems_one: '{{count}} problem',
  problems_other: '{{count}} problems',
}

export const restarted = {
  engine: 'The engine stopped and was restarted. You are where you were.',
  viewer: 'The log reader stopped and was restarted. You are where you were.',
  library: 'The indexer stopped and was restarted. You are where you were.',
}
