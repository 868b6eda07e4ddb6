import { execFileSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { reconcile } from '../electron/engine/agents/reconcile.ts'
import { spawnAttempts } from '../electron/engine/agents/spawn.ts'
import { standingOf } from '../electron/engine/agents/standing.ts'
import { fleetSetUp } from './fleet.ts'

export function put(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), text)
  }
}

/** A fleet, and a real repository with these files. Its agents do what the test says as it finishes their rounds. */
export function attemptsSetUp(files = {}) {
  const parts = fleetSetUp()
  const { fleet, box, herdr, live } = parts
  const repo = join(box.root, 'shop')
  const git = (...args) => execFileSync('git', ['-C', repo, ...args], { encoding: 'utf8', stdio: 'pipe' })
  const commit = (more) => (put(repo, more), git('add', '.'), git('commit', '-qm', 'More'))
  mkdirSync(repo)
  git('init', '-qb', 'main')
  git('config', 'user.name', 'Test')
  git('config', 'user.email', 'test@example.invalid')
  commit({ 'tax.js': 'old\n', ...files })
  const setStatus = (paneId, status) => {
    const agent = live.agents.find((one) => one.pane_id === paneId)
    Object.assign(agent, { agent_status: status, state_change_seq: agent.state_change_seq + 1 })
  }
  const { prompt } = herdr
  herdr.prompt = (paneId, text) => (setStatus(paneId, 'working'), prompt(paneId, text))
  herdr.shellPid = async () => undefined
  herdr.closePane = async (paneId) => (live.agents = live.agents.filter((agent) => agent.pane_id !== paneId))
  const now = ({ taskId }) => fleet.task(taskId)
  const ask = (commands, request, choices = [{}]) =>
    spawnAttempts(fleet, { prompt: 'Round the tax.', cwd: repo, isolated: true, ...request }, choices, { commands })
  const start = async (...args) => {
    const [{ task, started }] = await ask(...args)
    await started.catch(() => {})
    return now(task)
  }
  const finish = async (task, edits = {}) => {
    put(task.cwd, edits)
    put(task.artifactDir, { 'result.md': `---\nstatus: completed\n---\n${parts.prompts.length}` })
    setStatus(task.paneId, 'idle')
    await reconcile(fleet)
    return now(task)
  }
  const standing = async (task) => standingOf(fleet, await now(task))
  return { ...parts, repo, git, commit, now, ask, start, finish, standing }
}
