import { z } from 'zod'
import type { Served } from '#shared/api.ts'
import { fail } from '#shared/errors.ts'
import type { Check } from '#shared/harness.ts'
import type { PluginApi } from '#shared/plugin.ts'
import { none, type Schemas } from '../arguments.ts'
import { check } from '../diagnostics.ts'
import type { Places } from '../places.ts'
import { hostReports, troublesIn } from './host-reports.ts'
import { Installer } from './installer.ts'

const action = z.tuple([z.enum(['install', 'remove'])])

export const PLUGIN_CALLS: Schemas<PluginApi> = { pluginStatus: none, pluginChange: action, changePlugin: action }

export function servePlugin(places: Places): Served<PluginApi> {
  const installer = new Installer(places)
  return {
    pluginStatus: () => installer.status(),
    pluginChange: (wanted) => installer.preview(wanted),
    changePlugin: (wanted) => installer.apply(wanted),
  }
}

/** The plugin is optional, so nothing about it is a failure. */
export async function pluginChecks(places: Places): Promise<Check[]> {
  const installer = new Installer(places)
  const installed = await check(
    'plugin-installed',
    () => (installer.status().installed ? installer.status().folder : fail('plugin-missing')),
    'warn',
  )
  if (installed.problem) return [installed]
  const reports = hostReports(places)
  const current = (): string => {
    if (!installer.status().current) fail('plugin-outdated')
    return reports.every(({ build }) => build === installer.build) ? installer.build : fail('plugin-stale')
  }
  return [
    installed,
    await check('plugin-current', current, 'warn'),
    await check(
      'plugin-loaded',
      () => reports.map(({ pid }) => `pid ${pid}`).join(', ') || fail('plugin-unloaded'),
      'warn',
    ),
    ...reports
      .flatMap(troublesIn)
      .map((problem): Check => ({ id: 'plugin-trouble', status: 'warn', detail: '', problem })),
  ]
}
