export const search = {
  placeholder: 'Search all sessions, or type a command',
  results: 'Results',
  none: 'Nothing holds all of those words.',
  indexing: 'Some sessions are still being indexed.',
  more: 'There are more hits. Add a word to narrow them.',
  role: 'Where',
  anyRole: 'Any text',
  roles: {
    prompt: 'Prompts',
    answer: 'Answers',
    call: 'Tool arguments',
    output: 'Tool output',
    report: 'Subagents’ reports',
    error: 'Errors of the model',
    title: 'Titles',
  },
  failed: 'Failed',
}

export const hitLabels = {
  id: 'session id',
  title: 'title',
  prompt: 'prompt',
  answer: 'answer',
  report: 'report',
  error: 'error',
}
