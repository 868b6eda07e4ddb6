import assert from 'node:assert/strict'
import { appendFileSync, globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { eventually } from './eventually.ts'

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
  assert.partialDeepStrictEqual(await sandbox.runAsync('plugin', 'install', '--yes'), { status: 0 })
  await eventually(() => assert.ok(pluginReport(sandbox), 'The plugin has not reported'))
}

export function setSettings(sandbox, values) {
  sandbox.file('data/settings.json', JSON.stringify({ formatVersion: 1, ...values }))
}

export const patchOf = (sandbox) => readFileSync(join(sandbox.places.home, 'cordis.patch.yml'), 'utf8')

/** The names of the tools that a session's model is offered now. */
export async function offered(dsh, sessionId) {
  await dsh.tool(sessionId, 'glob', { pattern: 'none' })
  return dsh.model.tools.filter((name) => /^(sessions_|herdr_|dsh_developer)/.test(name))
}

export const newsIn = (dsh, id) => dsh.model.prompts.get(id).filter((prompt) => prompt.startsWith('[herdr]'))
