import { composingErrors } from './composing-errors.ts'

const PASTE_THE_URL = 'Paste the address that "dsh web" printed when it started, with its token, in Settings.'

export const messagingErrors = {
  ...composingErrors,
  'dsh-unreachable': {
    message: 'No DSH answers at {{name}}.',
    fix: 'Start "dsh web". If it runs at another address, paste that in Settings.',
  },
  'dsh-stalled': {
    message: 'DSH at {{name}} is not responding.',
    fix: 'It may be busy, or suspended in its terminal. The link comes back by itself when it answers.',
  },
  'dsh-signed-out': {
    message: 'DSH at {{name}} needs a sign-in, and ours is missing or has expired.',
    fix: PASTE_THE_URL,
  },
  'dsh-forbidden': {
    message: 'DSH at {{name}} refuses callers that use this address.',
    fix: 'Use the 127.0.0.1 address that "dsh web" printed.',
  },
  'dsh-unknown-reply': {
    message: 'The server at {{name}} gave a reply that this version does not know: {{detail}}',
    fix: 'Check that the address is that of "dsh web". If it is, update DSH Companion, or send us the problem report from Diagnostics.',
  },
  'dsh-no-reply': {
    message: 'DSH at {{name}} did not reply, so it may or may not have done what was asked.',
    fix: 'Look at the session before you try again.',
  },
  'dsh-other-home': {
    message: 'DSH at {{name}} keeps its sessions in a folder that this app does not read.',
    fix: "Add that DSH's home under Folders in Settings, or start this app with the same DSH_HOME.",
  },
  'no-home': {
    message: '{{name}} holds no DSH sessions.',
    fix: "Run DSH once, set DSH_HOME to its home, or add the sessions' folder in Settings.",
  },
  'bad-address': { message: 'That is not an http or https address.', fix: PASTE_THE_URL },
  'bad-web-url': {
    message: 'DSH_WEB_URL is not an http or https address.',
    fix: 'Set it to the address that "dsh web" printed, or unset it, and start this app again.',
  },
  'store-unusable': {
    message: 'The record of sent messages in {{name}} cannot be used: {{detail}}',
    fix: 'Check that the disk has space. If the file is damaged, move it away to start a new record.',
  },

  'empty-body': { message: 'The message is empty.', fix: 'Write something first.' },
  'too-long': {
    message: 'The message has {{length, number}} characters, and the limit is {{max, number}}.',
    fix: 'Shorten it, or save it as a file and send the path. Nothing was cut or sent.',
  },
  'not-found': {
    message: 'The running DSH has no session {{name}}.',
    fix: 'Check the id. A session from another home needs the DSH of that home.',
  },
  'not-messageable': {
    message: 'This session is a subagent, and takes messages only from its parent.',
    fix: 'Message its parent, or ask about it on the side.',
  },
  archived: {
    message: 'This session is archived, and DSH drops what is sent to it.',
    fix: 'Unarchive it first.',
  },
  'resume-disabled': {
    message: 'This session is not loaded, and waking cold sessions is turned off.',
    fix: 'Open it in DSH first, or turn on "Wake cold sessions" in Settings.',
  },
  'maybe-cold': {
    message: 'This version of DSH does not say whether the session is loaded, and waking cold sessions is turned off.',
    fix: 'Send it one message in DSH first, or turn on "Wake cold sessions" in Settings.',
  },
  'self-send': {
    message: 'A session cannot send a message to itself.',
    fix: 'Choose another session.',
  },
  'imitates-frame': {
    message: 'The text has a line of the cross-session frame in it, so its receiver could mistake who sent it.',
    fix: 'Take that line out.',
  },
  rejected: {
    message: 'DSH refused: {{detail}}',
    fix: "Open the session in DSH's own interface to see what it needs.",
  },
  'no-model': {
    message: 'DSH refused: {{detail}}',
    fix: 'Choose a model for this session in DSH, and check its API key.',
  },
  'writer-held': {
    message: 'DSH refused: {{detail}}',
    fix: 'Another DSH has this session open. Close that one, or connect to it instead.',
  },
  'no-fork': {
    message: 'DSH cannot copy this session yet, since it has not finished a turn.',
    fix: 'Ask again when it has.',
  },
  'not-parked': {
    message: 'That message is no longer waiting.',
    fix: 'The session has read it, or it was removed elsewhere.',
  },
  'side-unsafe': {
    message: 'The side thread could not be made safe to ask, so nothing was sent. {{detail}}',
    fix: 'Try again. Until that works, the thread may not be read-only in DSH.',
  },
  'not-read-only': {
    message: 'The log of this side thread does not show that it is read-only.',
    fix: 'A message from DSH Companion makes it so again.',
  },
  'already-answered': {
    message: 'This was already answered, or its turn has ended.',
    fix: "The session's ledger shows what was decided.",
  },
}
