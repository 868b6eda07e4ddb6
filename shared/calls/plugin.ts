import { z } from 'zod'
import type { PatchChange, PluginAction, PluginStatus } from '../plugin.ts'
import { action, AS_ASKED, query, text, type ApiOf, type Freshness } from './declare.ts'

const change = z.enum(['install', 'remove'])

/** A DSH that loads the plugin says so only in a file. */
const POLLED: Freshness<unknown> = { on: [], everyMs: () => 1000 }

/** The plugin in each of DSH's homes. */
export const PLUGIN_CALLS = {
  pluginHomes: query<() => string[]>([], POLLED),
  pluginStatus: query<(home: string) => PluginStatus>([text], POLLED),
  pluginChange: query<(home: string, action: PluginAction) => PatchChange>([text, change], AS_ASKED),
  changePlugin: action<(home: string, action: PluginAction) => void>([text, change]),
}

export type PluginApi = ApiOf<typeof PLUGIN_CALLS>
