import { resolve } from 'node:path'
import { fail, inOneLine } from '#shared/errors.ts'
import { diagnostics } from '#shared/locales/en/diagnostics.ts'
import type { PluginAction } from '#shared/plugin.ts'
import { expandTilde, foundHomes, placesFrom, statsOf } from '../engine/places.ts'
import { Installer } from '../engine/plugin-setup/installer.ts'
import { pluginChecks } from '../engine/plugin-setup/plugin-service.ts'
import { isAgreed } from './confirm.ts'
import { printJson, printLines, type OutputOptions } from './output.ts'

const DONE = {
  install: 'Installed. A running DSH loads it within a moment, and takes an update at its next start.',
  remove: 'Removed.',
}

export async function plugin(
  action: PluginAction | 'status',
  { json, yes, home }: OutputOptions & { yes?: boolean; home?: string },
  signal: AbortSignal,
): Promise<void> {
  const places = placesFrom(process.env)
  const homes = home === undefined ? foundHomes(places) : [resolve(expandTilde(home))]
  if (home !== undefined && !statsOf(homes[0]!)?.isDirectory()) fail('bad-folder', { name: home })
  const installers = homes.map((name) => new Installer(places, name))
  if (action !== 'status') {
    const changes = installers.map((installer) => installer.preview(action)).filter(({ lines }) => lines.length > 0)
    // With --json, standard error holds one error or nothing.
    if (!json)
      printLines(changes.flatMap(({ path, lines }) => [path, ...lines.map(({ sign, text }) => `${sign} ${text}`)]))
    if (changes.length > 0 && !yes && (json || !(await isAgreed('Make this change?', signal)))) fail('not-confirmed')
    for (const installer of installers) installer.apply(action)
  }
  if (json) {
    const statuses = installers.map((installer) => installer.status())
    return printJson({ ...statuses[0], homes: statuses })
  }
  if (action === 'status')
    return printLines(
      (await pluginChecks(places, homes)).map(
        ({ id, detail, problem }) => `${diagnostics.checks[id]}: ${problem ? inOneLine(problem) : detail}`,
      ),
    )
  const left = action === 'remove' ? installers.filter((installer) => installer.status().installed) : []
  printLines(
    left.length > 0
      ? left.map(
          (installer) =>
            `It is still in the list of plugins of the DSH in ${installer.home}. Remove it there, and run this again.`,
        )
      : [DONE[action]],
  )
}
