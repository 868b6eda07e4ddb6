import { appendFileSync } from 'node:fs'
import { setImmediate } from 'node:timers/promises'
import { onTestFinished, vi } from 'vitest'
import { defaultSettings } from '#shared/settings.ts'
import { Fleet } from '../electron/engine/agents/fleet.ts'
import { Herdr } from '../electron/engine/agents/herdr/herdr.ts'
import { decodeTask } from '../electron/engine/agents/stored-task.ts'
import { HERDR_ACTIONS } from '../electron/engine/tools/herdr-actions.ts'
import { HERDR_READERS } from '../electron/engine/tools/herdr-readers.ts'
import { sandbox } from './reading.ts'

/** pi's editor, with a text in it. */
export const piScreen = (text) => ['─'.repeat(40), text, '─'.repeat(40), '~/shop'].join('\n')

/** For a test that waits out a time limit: the date runs twenty times as fast. */
export function hurryClock() {
  const [now, start] = [Date.now, Date.now()]
  const clock = vi.spyOn(Date, 'now').mockImplementation(() => start + (now() - start) * 20)
  const timer = vi.spyOn(performance, 'now').mockImplementation(() => Date.now() - start)
  onTestFinished(() => [clock, timer].forEach((spy) => spy.mockRestore()))
}

/** A fleet with a herdr whose state the test sets. */
export function fleetSetUp() {
  const box = sandbox()
  const settings = { ...defaultSettings(), homeDir: box.root, aliasesFile: box.root, grantUnsandboxed: true }
  const live = { version: '0.9.5', workspaces: [], tabs: [], panes: [], agents: [] }
  const prompts = []
  const addPane = (workspaceId, cwd) => {
    const id = String(live.panes.length)
    live.panes.push({ pane_id: `p${id}`, terminal_id: `term${id}`, tab_id: id, workspace_id: workspaceId, cwd })
    return live.panes.at(-1)
  }
  const addAgent = (pane, fields) => {
    live.agents.push({ ...pane, agent: 'pi', agent_status: 'idle', state_change_seq: 1, ...fields })
    return live.agents.at(-1)
  }
  const herdr = {
    snapshot: async () => structuredClone(live),
    async createWorkspace(cwd, label) {
      await setImmediate()
      live.workspaces.push({ workspace_id: `w${live.workspaces.length}`, label })
      return addPane(live.workspaces.at(-1).workspace_id, cwd)
    },
    createTab: async (workspaceId, cwd) => addPane(workspaceId, cwd),
    startAgent: async (pane, name, kind) => ({ ...addAgent(pane, { name, agent: kind }) }),
    prompt: async (target, text) => {
      prompts.push(text)
      const agent = live.agents.find(({ pane_id: id }) => id === target)
      agent.state_change_seq++
      const entry = { type: 'message', id: String(prompts.length), message: { role: 'user', content: text } }
      if (agent.agent_session?.kind === 'path') appendFileSync(agent.agent_session.value, `${JSON.stringify(entry)}\n`)
    },
    typePasted: async (target, text) => herdr.prompt(target, text),
    screen: async () => piScreen(''),
    look: (agent) => Herdr.prototype.look.call(herdr, agent),
  }
  const fleet = new Fleet(() => settings)
  const real = fleet.herdr.bind(fleet)
  fleet.herdr = (machine) => (machine === undefined ? herdr : real(machine))
  const record = (fields) => {
    const known = { taskId: 't1', name: 'one', kind: 'pi', role: 'worker', cwd: box.root, artifactDir: box.root }
    const times = { createdAt: 1, updatedAt: 1, promptedAt: 1 }
    const place = { paneId: 'p0', terminalId: 'term0', sessionPath: box.file('own.jsonl', '') }
    return fleet.state.edit((edit) =>
      edit.put(decodeTask({ ...known, ...times, ...place, status: 'completed', ...fields })),
    )
  }
  const call = (name, args, more) =>
    [...HERDR_ACTIONS, ...HERDR_READERS]
      .find((tool) => tool.name === name)
      .run(args, {
        fleet,
        caller: { sessionId: 's', callId: 'c', workspace: box.root, directory: box.root },
        signal: new AbortController().signal,
        ...more,
      })
  return {
    box,
    settings,
    live,
    prompts,
    herdr,
    fleet,
    record,
    call,
    start: (fields) => addAgent(addPane('w', box.root), fields),
  }
}
