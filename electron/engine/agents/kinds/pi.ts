import { homedir } from 'node:os'
import { join } from 'node:path'
import { DEFAULT_KIND, type AgentKind } from './kind.ts'

export const PI: AgentKind = {
  ...DEFAULT_KIND,
  name: 'pi',
  modelArguments: ({ model, thinking }) => [
    ...(model ? ['--model', model] : []),
    ...(thinking ? ['--thinking', thinking] : []),
  ],
  resumeArguments: ({ value }) => ['--session', value],
  // At the question about a folder, the Enter after a prompt would say yes for good, and run the folder's extensions.
  screens: { dialog: /Trust project folder\?|Do not trust/, ready: /^[\u2500-\u257f]{10}/m },
  checks: [
    { id: 'pi', program: 'pi', ifMissing: 'no-pi' },
    {
      id: 'pi-integration',
      file: () =>
        join(process.env.PI_CODING_AGENT_DIR || join(homedir(), '.pi/agent'), 'extensions/herdr-agent-state.ts'),
      ifMissing: 'no-pi-integration',
    },
  ],
}
