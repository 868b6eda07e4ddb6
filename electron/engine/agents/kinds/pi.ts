import { homedir } from 'node:os'
import { join } from 'node:path'
import { DEFAULT_KIND, type AgentKind } from './kind.ts'
import { readPiScreen } from './pi-screen.ts'

export const PI: AgentKind = {
  ...DEFAULT_KIND,
  name: 'pi',
  modelArguments: ({ model, thinking }) => [
    ...(model ? ['--model', model] : []),
    ...(thinking ? ['--thinking', thinking] : []),
  ],
  resumeArguments: ({ value }) => ['--session', value],
  readScreen: readPiScreen,
  clearKeys: ['ctrl+c'],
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
