export const images = {
  label: 'Images',
  image: 'Image',
  add: 'Add an image',
  limits:
    'Paste, drop or pick up to {{count}} images: PNG, JPEG, WebP or GIF, {{eachMb}} MB each, {{totalMb}} MB together',
  remove: 'Remove {{name}}',
  count_one: '{{count}} image',
  count_other: '{{count}} images',
}

export const slash = {
  label: 'Commands',
  running: 'Running {{name}}…',
  ran: '{{name}} has run.',
  sendAsText: 'Send as text',
}

export const permissions = {
  'read-only': { name: 'Read only', description: 'It changes no file without asking.' },
  'workspace-write': {
    name: 'Workspace write',
    description: 'It changes files in its folder without asking, and asks before it goes outside.',
  },
  'danger-full-access': {
    name: 'Full access',
    description: 'It runs anything and changes any file that you can, and never asks.',
  },
}

export const setup = {
  model: 'Model',
  effort: 'Effort',
  effortOf: '{{name}} effort',
  permissions: 'Permissions',
  becomesDefault: 'The model and effort also become DSH’s default for new sessions.',
  widen: 'Widen permissions to “{{name}}”?',
  ownPreset: 'This preset is defined in DSH, and may allow more than the present one.',
  keep: 'Keep as it is',
  allow: 'Widen',
  context: 'Context in use',
  contextFull: 'context {{percent}}%',
  contextTokens: 'About {{usedTokens, number}} of {{windowTokens, number}} tokens',
}

export const failedTurn = { retry: 'Retry' }

export const edit = {
  title: 'Edit and branch',
  prompt: 'The prompt',
  branch: 'Branch',
  first: 'This is the first prompt, so a new session starts in the same folder.',
  later: 'A copy of the session goes on from just before this prompt. The session itself stays as it is.',
  files: 'Files are not rewound.',
}
