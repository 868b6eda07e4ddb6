export const search = {
  placeholder: 'Search all sessions, or type a command',
  results: 'Results',
  none: 'Nothing holds all of those words.',
  indexing: 'Some sessions are still being indexed.',
  more: 'There are more hits. Add a word to narrow them.',
}

export const hitLabels = { title: 'title', prompt: 'prompt', answer: 'answer', report: 'report', error: 'error' }
