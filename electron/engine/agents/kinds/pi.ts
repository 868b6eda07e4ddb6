import { homedir } from 'node:os'
import { join } from 'node:path'
import { THINKING_LEVELS } from '#shared/agents.ts'
import { DEFAULT_KIND, option, type AgentKind } from './kind.ts'
import { readPiScreen } from './pi-screen.ts'

export const PI: AgentKind = {
  ...DEFAULT_KIND,
  name: 'pi',
  models: {
    levels: THINKING_LEVELS,
    needsProvider: true,
    hasAliases: true,
    arguments: ({ model, thinking }) => [...option('--model', model), ...option('--thinking', thinking)],
  },
  resumeArguments: ({ value }) => ['--session', value],
  readScreen: readPiScreen,
  takesBack: { prompts: 'queued', clearKeys: ['ctrl+c'] },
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
