export const cancel = 'Cancel'
export const close = 'Close'
export const dismiss = 'Dismiss'
export const copy = 'Copy'
export const copied = 'Copied.'
export const saved = 'Saved as {{path}}'
export const retry = 'Try again'
export const resize = 'Resize the pane'
export const earlierRows = 'Show earlier rows'
export const laterRows = 'Show later rows'
export const untitled = 'Untitled session'
export const clearFilters = 'Clear filters'

export const units = { ms: '{{value}} ms', s: '{{value}} s', min: '{{value}} min', h: '{{value}} h', d: '{{value}} d' }

export const counts = {
  turns_one: '{{count, number}} turn',
  turns_other: '{{count, number}} turns',
  calls_one: '{{count, number}} call',
  calls_other: '{{count, number}} calls',
  failures_one: '{{count, number}} failure',
  failures_other: '{{count, number}} failures',
  sessions_one: '{{count, number}} session',
  sessions_other: '{{count, number}} sessions',
  subagents_one: '{{count, number}} subagent',
  subagents_other: '{{count, number}} subagents',
  causes_one: '{{count, number}} cause',
  causes_other: '{{count, number}} causes',
  attachments_one: '{{count, number}} attachment',
  attachments_other: '{{count, number}} attachments',
  times_one: 'once',
  times_other: '{{count, number}} times',
  tokens: '{{value}} tokens',
}

export const dates = {
  label: 'Date',
  any: 'Any time',
  today: 'Today',
  week: 'Last 7 days',
  month: 'Last 30 days',
  custom: 'Between…',
  from: 'From',
  to: 'To',
}
