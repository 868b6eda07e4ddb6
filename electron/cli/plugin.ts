import { createInterface } from 'node:readline/promises'
import { CHECK_LABELS } from '#shared/check-labels.ts'
import { fail } from '#shared/errors.ts'
import type { PluginAction } from '#shared/plugin.ts'
import { placesFrom } from '../engine/places.ts'
import { Installer } from '../engine/plugin/installer.ts'
import { pluginChecks } from '../engine/plugin/plugin-service.ts'
import { printJson, printLines, type OutputOptions } from './output.ts'

const DONE = {
  install: 'Installed. A running DSH loads it within a moment, and takes an update at its next start.',
  remove: 'Removed.',
}

async function isAgreed(signal: AbortSignal): Promise<boolean> {
  const lines = createInterface({ input: process.stdin, output: process.stderr })
  const ended = new Promise<string>((resolve) => lines.once('close', () => resolve('')))
  const answer = await Promise.race([lines.question('Make this change? [y/N] ', { signal }), ended]).finally(() =>
    lines.close(),
  )
  return /^y(?:es)?$/i.test(answer.trim())
}

export async function plugin(
  action: PluginAction | 'status',
  { json, yes }: OutputOptions & { yes?: boolean },
  signal: AbortSignal,
): Promise<void> {
  const places = placesFrom(process.env)
  const installer = new Installer(places)
  if (action !== 'status') {
    const { path, lines } = installer.preview(action)
    // With --json, standard error holds one error or nothing.
    if (lines.length > 0 && !json) printLines([path, ...lines.map(({ sign, text }) => `${sign} ${text}`)])
    if (lines.length > 0 && !yes && (json || !(await isAgreed(signal)))) fail('not-confirmed')
    installer.apply(action)
  }
  if (json) return printJson(installer.status())
  if (action === 'status')
    return printLines(
      (await pluginChecks(places)).map(
        ({ id, detail, problem }) => `${CHECK_LABELS[id]}: ${problem ? `${problem.message} ${problem.fix}` : detail}`,
      ),
    )
  const isLeft = action === 'remove' && installer.status().installed
  printLines([isLeft ? "It is still in DSH's own list of plugins. Remove it there, and run this again." : DONE[action]])
}
