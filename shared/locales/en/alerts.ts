/** Spending limits and notifications. */
export const alertSettings = {
  sessionLimit: {
    label: 'Limit for a session',
    hint: 'With its subagents. A task has the same limit to itself. Write 5 for that much of any one currency, or $5 + ¥30. Empty for no limit.',
  },
  dayLimit: {
    label: 'Limit for a day',
    hint: 'For all sessions and tasks together, since midnight. Empty for no limit.',
  },
  atLimit: {
    label: 'At a limit',
    hint: 'Limits hold while this app runs, with or without its window. A message from you goes on with a stopped session, for as much again.',
  },
  notifyWaiting: {
    label: 'Notify when something waits for you',
    hint: 'An approval, a question, or a task that is blocked.',
  },
  notifyGoingWrong: {
    label: 'Notify when something is going wrong',
    hint: 'A running turn loops, is stuck, or has long been silent.',
  },
  notifyEndedBadly: {
    label: 'Notify when something ends badly',
    hint: 'It failed, was cut off, or claims what its log does not show.',
  },
  notifyFinished: {
    label: 'Notify when something finishes',
    hint: 'A turn or a task has ended well, and nothing of it still runs.',
  },
}

export const limits = {
  outcomes: {
    reached: { session: 'Reached its spending limit', day: 'The day’s spending limit is reached' },
    stopped: { session: 'Stopped at its spending limit', day: 'Stopped at the day’s spending limit' },
    'not-stopped': {
      session: 'Over its spending limit, and not stopped',
      day: 'Over the day’s spending limit, and not stopped',
    },
    uncounted: { session: 'Its spending limit cannot be held', day: 'The day’s spending limit cannot be held' },
  },
  spent: {
    session: 'It had cost {{spent}}, and the limit was {{limit}}.',
    day: 'The day had cost {{spent}}, and the limit was {{limit}}.',
  },
  goOn: 'A message from you goes on, for as much again.',
  unpriced: 'Some of its requests have no price, so they are not counted. Enter one under Usage > Prices.',
  otherCurrency: 'It costs {{spent}}, and there is no limit in that currency.',
  change: 'Change the limit',
}

export const tray = {
  open: 'Open DSH Companion',
  inbox: 'Inbox ({{count}})',
  quit: 'Quit',
  tip: 'DSH Companion: {{count}} in the Inbox',
  staysTitle: 'DSH Companion is still watching',
  staysBody: 'Work is under way, so it stays in the tray. Start it again to bring the window back.',
}

export const alertErrors = {
  'still-running': { message: 'DSH was told to stop it, and it still runs.', fix: 'Stop it in DSH, or end DSH.' },
  'out-of-reach': {
    message: 'This app only reads that agent’s transcript, and cannot stop it.',
    fix: 'Stop it in its own terminal.',
  },
  'notifications-refused': {
    message: 'The system refused the last notification: {{detail}}',
    fix: 'Allow notifications for DSH Companion in the system’s settings. The Inbox has everything meanwhile.',
  },
  'no-notifications': {
    message: 'This desktop offers no notifications.',
    fix: 'On Linux, install libnotify and a notification service. The Inbox has everything meanwhile.',
  },
}
