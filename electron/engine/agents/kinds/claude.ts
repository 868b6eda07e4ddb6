import { CLAUDE as FORMAT } from '../../log/formats/claude/claude.ts'
import { GUARDED_KIND, option, programChecks, type AgentKind, type Screen } from './kind.ts'
import { readRuled } from './ruled-screen.ts'
import { inFiles } from './session-files.ts'

const PLACEHOLDER = /^❯\s(?:Once fixed, send a message|Send a message to try again|Press up to edit queued messages)$/

function readScreen(screen: string): Screen {
  const { editor, above, footer } = readRuled(screen, '❯', PLACEHOLDER)
  // Over a draft, a dialog waits for that to be sent, and the keys stay with the editor.
  const isDialogWaiting = editor === 'draft' && /^ +Send or clear your message/m.test(above)
  return {
    editor: isDialogWaiting ? 'dialog' : editor,
    enterSends: isDialogWaiting,
    isWorking: footer.includes('esc to interr') || /^[·*✢✳✶✻✽] \S+…/m.test(above),
    queued: above.match(/(?<=^❯\s).*(?=\n(?: {2}.*\n|\n)*? {2}⎿\s+Queued)/gm) ?? [],
  }
}

export const CLAUDE: AgentKind = {
  ...GUARDED_KIND,
  name: 'claude',
  models: {
    levels: ['low', 'medium', 'high', 'xhigh', 'max'],
    arguments: ({ model, thinking }) => [...option('--model', model), ...option('--effort', thinking)],
  },
  resumeArguments: ({ value }) => ['--resume', value],
  readScreen,
  takesBack: { prompts: 'unanswered', clearKeys: ['ctrl+c'] },
  ...inFiles(FORMAT),
  checks: programChecks('claude', ['auth', 'status']),
}
