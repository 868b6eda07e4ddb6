import type { Served } from '#shared/api.ts'
import { fail } from '#shared/errors.ts'
import type { Check } from '#shared/messaging.ts'
import type { PluginApi } from '#shared/calls/plugin.ts'
import { check } from '../check.ts'
import { foundHomes, type Places } from '../places.ts'
import type { Installer } from './installer.ts'

/** Its parser of YAML is too large to load at each start. */
async function installerFor(places: Places, home: string): Promise<Installer> {
  return new (await import('./installer.ts')).Installer(places, home)
}

export function servePlugin(places: Places): Served<PluginApi> {
  // The window may not choose a folder to write to.
  const installerOf = (name: string): Promise<Installer> =>
    places.homes.includes(name) ? installerFor(places, name) : fail('no-home', { name })
  return {
    pluginHomes: () => foundHomes(places),
    pluginStatus: async (name) => (await installerOf(name)).status(),
    pluginChange: async (name, action) => (await installerOf(name)).preview(action),
    changePlugin: async (name, action) => (await installerOf(name)).apply(action),
  }
}

/** The plugin is optional, so nothing about it is a failure. */
async function checksOf(installer: Installer): Promise<Check[]> {
  const { home: name, build } = installer
  const installed = await check(
    'plugin-installed',
    () => (installer.status().installed ? installer.status().folder : fail('plugin-missing', { name })),
    'warn',
  )
  if (installed.problem) return [installed]
  const { current, pids, problems } = installer.status()
  // Where a DSH has said why it does not work, that is the answer to whether it is loaded.
  const isExplained = pids.length === 0 && problems.some(({ reason }) => reason === 'plugin-broken')
  const loaded = (): string => pids.map((pid) => `pid ${pid}`).join(', ') || fail('plugin-unloaded')
  return [
    installed,
    await check('plugin-current', () => (current ? build : fail('plugin-outdated')), 'warn'),
    ...(isExplained ? [] : [await check('plugin-loaded', loaded, 'warn')]),
    ...problems.map((problem): Check => ({ id: 'plugin-trouble', status: 'warn', detail: '', problem })),
  ]
}

export async function pluginChecks(places: Places, homes = foundHomes(places)): Promise<Check[]> {
  return (await Promise.all(homes.map((name) => installerFor(places, name).then(checksOf)))).flat()
}
