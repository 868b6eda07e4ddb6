import { CODEX as FORMAT } from '../../log/formats/codex/codex.ts'
import { GUARDED_KIND, option, programChecks, type AgentKind, type Screen } from './kind.ts'
import { readRuled } from './ruled-screen.ts'
import { inFiles } from './session-files.ts'

function readScreen(screen: string): Screen {
  const { editor, above, footer } = readRuled(screen, '›', /^› Ask Codex to do anything$/)
  // It draws an editor while it loads, and only then asks whether to trust the folder.
  const isLoading = footer.trim() === '? for shortcuts' && !/^› /m.test(above)
  const [, queue = ''] = above.split(/^• (?:Messages to be submitted|Queued follow-up)/m)
  return {
    editor: isLoading ? 'unrecognised' : editor,
    isWorking: /^[•◦] .*\(\d+[hms][^)\n]* • esc/m.test(above),
    queued: queue.match(/(?<=^ {2}↳ ).*/gm) ?? [],
    // A command outlives the turn that Escape ends.
    stopCommand: /^ {2}\d+ background terminals? r.*\s*$(?![^])/m.test(above) ? '/stop' : undefined,
  }
}

export const CODEX: AgentKind = {
  ...GUARDED_KIND,
  name: 'codex',
  // In the shared daemon, its work goes on after its pane has closed.
  startArguments: ['--no-daemon'],
  models: {
    levels: ['low', 'medium', 'high', 'xhigh', 'max'],
    arguments: ({ model, thinking }) => [
      ...option('--model', model),
      ...option('-c', thinking && `model_reasoning_effort=${thinking}`),
    ],
  },
  resumeArguments: ({ value }) => ['resume', value],
  readScreen,
  ...inFiles(FORMAT),
  checks: programChecks('codex', ['login', 'status']),
}
