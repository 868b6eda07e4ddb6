import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '@playwright/test'

/** The id of the process that the plugin keeps its engine in, once that has reported. */
export function enginePid({ places }) {
  const folder = join(places.data, 'plugin')
  const report = existsSync(folder) ? readdirSync(folder).find((name) => name.endsWith('.json')) : undefined
  return report && Number.parseInt(report)
}

/** Installs the plugin into a DSH that is running. */
export async function installPlugin(sandbox) {
  expect(await sandbox.runAsync('plugin', 'install', '--yes')).toMatchObject({ status: 0 })
  await expect.poll(() => enginePid(sandbox)).toBeDefined()
}

export function setSettings(sandbox, values) {
  sandbox.file('data/settings.json', JSON.stringify({ formatVersion: 1, ...values }))
}
