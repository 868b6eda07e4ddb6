import { appendFileSync, globSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '@playwright/test'

/** The file in which a running plugin tells the app of itself, once there is one. */
export function pluginReport({ places }) {
  return globSync(join(places.data, 'plugin/*.json'))[0]
}

/** The installed copy of the plugin's code. */
export function buildFolder({ places }) {
  return globSync(join(places.home, 'dsh-companion-plugin/build-*'))[0]
}

/**
 * Adds a fault to the installed engine, since a thread takes no signal. While there is a file `hang`, the thread is
 * stuck, and says so with a file `hanging`. While there is a file `crash`, it dies of an uncaught error.
 */
export function makeFaulty(sandbox) {
  const [hang, hanging, crash] = ['hang', 'hanging', 'crash'].map((name) => JSON.stringify(join(sandbox.root, name)))
  const fault = `{
    const fs = process.getBuiltinModule('node:fs')
    const look = () => {
      if (fs.existsSync(${hang})) fs.writeFileSync(${hanging}, '')
      while (fs.existsSync(${hang})) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20)
      fs.rmSync(${hanging}, { force: true })
      if (fs.existsSync(${crash})) throw new Error('The engine was made to crash')
    }
    look()
    setInterval(look, 20)
  }`
  appendFileSync(join(buildFolder(sandbox), 'plugin-engine.js'), fault)
}

/** Installs the plugin into a DSH that is running. */
export async function installPlugin(sandbox) {
  expect(await sandbox.runAsync('plugin', 'install', '--yes')).toMatchObject({ status: 0 })
  await expect.poll(() => pluginReport(sandbox)).toBeDefined()
}

export function setSettings(sandbox, values) {
  sandbox.file('data/settings.json', JSON.stringify({ formatVersion: 1, ...values }))
}
