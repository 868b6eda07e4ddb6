export const endings = {
  completed: 'completed',
  error: 'failed',
  aborted: 'cancelled',
  open: 'left open',
  interrupted: 'interrupted',
  'max-tokens': 'out of tokens',
  blocked: 'blocked',
  unanswered: 'unanswered',
  refused: 'refused',
  forked: 'forked',
}

export const decisions = {
  'allowed-once': 'approved',
  rejected: 'approval rejected',
  cancelled: 'approval cancelled',
  unavailable: 'nobody to approve',
  policy: 'refused by policy',
  waiting: 'approval unanswered',
}

export const todoStates = {
  pending: 'to do',
  in_progress: 'in progress',
  unfinished: 'not finished',
  completed: 'done',
}

export const outcomes = {
  ok: 'ok',
  background: 'no end logged',
  'subagent-failed': 'subagent failed',
  'nested-error': 'error inside',
  'tool-error': 'tool error',
  exit: 'failed command',
  'hidden-failure': 'hidden failure',
  signal: 'killed',
  timeout: 'timed out',
  'shell-reset': 'shell reset',
  'model-error': 'model error',
  'turn-error': 'turn error',
  retry: 'retried',
  'no-result': 'no result',
  unknown: 'outcome unknown',
  'not-started': 'not started',
  'no-match': 'no match',
  rejected: 'rejected by you',
  cancelled: 'cancelled',
  stopped: 'stopped',
}

export const exitCode = 'exit {{code}}'
export const killedBy = 'killed by {{signal}}'
export const timedOutAfter = 'timed out, {{duration}}'
