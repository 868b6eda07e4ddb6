export const presences = { running: 'running', waiting: 'needs you', live: 'idle', cold: 'cold', idle: 'idle' }

export const link = {
  connecting: 'Looking for DSH…',
  connected: 'DSH connected',
  off: 'DSH not connected',
  stalled: 'DSH is not responding',
  signIn: 'DSH needs a sign-in',
  otherHome: 'DSH uses another home',
  problem: 'DSH cannot be used',
}

export const composer = {
  label: 'Messages to this session',
  placeholder: 'Message this session',
  send: 'Send',
  mode: 'How to deliver it',
  cancelTurn: 'Cancel the turn',
  unarchive: 'Unarchive',
  parkedFirst_one: 'The parked message will run first.',
  parkedFirst_other: 'The {{count}} parked messages will run first.',
  runParked_one: 'Run it now',
  runParked_other: 'Run them now',
  effects: {
    running: {
      queue: 'It gets a turn of its own after this one.',
      steer: 'It joins this turn at the next step, once any running tool has finished.',
    },
    waiting: {
      queue: 'It gets a turn of its own after this one, which is waiting for you.',
      steer: 'It joins this turn, and stays unread until you have answered.',
    },
  },
}

export const receipts = {
  label: 'Receipts',
  sent: 'sent',
  accepted: 'accepted',
  read: 'read in turn {{turn}}',
  answered: 'answered',
  noAnswer: '{{ending}}, with no answer',
  unconfirmed: 'unconfirmed',
  unconfirmedHint: 'The session’s log does not have it. It will not be sent again unless you say so.',
  removed: 'removed',
  failedIn: 'failed in turn {{turn}}',
  neverRead: 'failed: the turn ended before reading it',
  from: 'from',
  to: 'to',
  parked: { queue: 'parked', steer: 'parked for the next step' },
  remove: 'Remove',
  sendAgain: 'Send again',
  earlier: 'Show {{count}} earlier',
  fewer: 'Show fewer',
}

export const newSession = {
  title: 'New session',
  folder: 'Folder to work in',
  first: 'First message',
  start: 'Start',
  hint: 'DSH starts it with its default model and permissions.',
  unconfirmed: 'No log shows that your message arrived. It is kept in the Inbox.',
}

export const undelivered = {
  causes: {
    unconfirmed: 'Message not confirmed',
    'never-read': 'Message never read',
    'ask-gone': 'Answer not delivered',
    command: 'Command not confirmed',
    'no-session': 'Text without a session',
    'no-task': 'Text without a task',
  },
  noTask: 'Its task is no longer on record.',
  noSession: 'Its session has no log here.',
  edit: 'Put in the message box',
  editInNew: 'Use in a new session',
  discard: 'Discard…',
  discardIt: 'This text is kept nowhere else in the app.',
  discardForGood: 'Discard for good',
  keep: 'Keep it',
  dismissed: 'Dismissed, and not delivered: {{count}}',
}

export const aside = {
  title: 'Ask on the side',
  fromTurn: 'Ask on the side, from turn {{turn}}',
  question: 'Your question',
  ask: 'Ask',
  hint: 'A read-only copy of the session answers. The session itself is not changed, and never sees this.',
}

export const relay = {
  title: 'Relay to another session',
  find: 'Find a session by its title',
  to: 'Recipient',
  text: 'Text to relay',
  sendTo: 'Send to {{title}}',
}
