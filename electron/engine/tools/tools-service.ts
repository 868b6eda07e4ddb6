import { setTimeout } from 'node:timers/promises'
import type { Remote, Served } from '#shared/api.ts'
import { fail, inOneLine, messageOf } from '#shared/errors.ts'
import { checkOn } from '#shared/settings.ts'
import { Fleet } from '../agents/fleet.ts'
import { MessageStore } from '../messaging/message-store.ts'
import { SessionLogs } from '../messaging/session-logs.ts'
import { rootsOf, type Places } from '../places.ts'
import { SettingsStore } from '../settings/settings-store.ts'
import type { Dsh, ToolEngine } from './contract.ts'
import { DEVELOPER_TOOL } from './developer.ts'
import { HERDR_ACTIONS } from './herdr-actions.ts'
import { HERDR_READERS } from './herdr-readers.ts'
import { SESSIONS_LIST } from './sessions-list.ts'
import { SESSIONS_READ } from './sessions-read.ts'
import { SESSIONS_SEND } from './sessions-send.ts'
import type { ToolContext } from './tool.ts'
import { wakeSessions } from './wake-ups.ts'

const TOOLS = [SESSIONS_LIST, SESSIONS_READ, SESSIONS_SEND, ...HERDR_ACTIONS, ...HERDR_READERS, DEVELOPER_TOOL]
const ROUND_MS = 1500

/** The engine as the plugin runs it. It does not open the index, and needs no window. */
export function serveTools(places: Places, dsh: Remote<Dsh>): Served<ToolEngine> {
  const settings = new SettingsStore(places.data)
  const fleet = new Fleet(() => settings.values)
  const logs = new SessionLogs(() => rootsOf(places, settings.values.folders))
  const context: ToolContext = { places, dsh, fleet, logs, store: new MessageStore(places.data) }
  const calls = new Map<number, AbortController>()

  let lastComplaint = ''
  function complain(error: unknown): void {
    if (messageOf(error) !== lastComplaint) console.error(`dsh-companion: ${(lastComplaint = messageOf(error))}`)
  }

  async function applySettings(): Promise<void> {
    if (settings.problem) complain(inOneLine(settings.problem))
    await dsh.offer(
      settings.values.enabled
        ? TOOLS.map(({ name, description, parameters }) => ({ name, description, parameters }))
        : [],
    )
  }

  async function keepWatch(): Promise<never> {
    await applySettings().catch(complain)
    for (; ; await setTimeout(ROUND_MS)) {
      await dsh.report(settings.values.shareAddress).catch(complain)
      if (settings.values.enabled) await wakeSessions(context).catch(complain)
    }
  }

  settings.watch(() => void applySettings().catch(complain))
  void keepWatch()

  return {
    async call(callNumber, name, args, caller) {
      const stop = new AbortController()
      calls.set(callNumber, stop)
      async function requireApproval(reason: string): Promise<void> {
        const answer = await dsh.approve(callNumber, reason)
        if (answer !== 'allowed-once') fail('not-approved', { detail: answer })
      }
      try {
        // DSH offers a tool for a moment after it is turned off.
        checkOn(settings.values, 'enabled', 'tools-off')
        const { run } = TOOLS.find((tool) => tool.name === name)!
        const value = await run(args, { ...context, caller, signal: stop.signal, requireApproval })
        // DSH refuses a result that is not plain JSON, such as one with a field that is undefined.
        return { value: JSON.parse(JSON.stringify(value)) as unknown }
      } catch (error) {
        return { error: messageOf(error) }
      } finally {
        calls.delete(callNumber)
      }
    },
    cancel: (callNumber) => calls.get(callNumber)?.abort(),
  }
}
