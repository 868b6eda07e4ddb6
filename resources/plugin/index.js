// DSH does not start if one of its plugins fails to load or waits for a service. So this one asks for no service, and
// loads the rest of itself afterwards, where a failure is only reported.
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'

export const name = 'dsh-companion'

const complain = (error) => console.error(`dsh-companion: the plugin could not be loaded: ${error.message}`)

/** Tells the app why, for as long as this mount lasts. */
async function reportFailure(context, { data, home, build }, fault) {
  const path = join(data, 'plugin', `${process.pid}.failed.json`)
  await mkdir(dirname(path), { recursive: true, mode: 0o700 })
  context.effect(() => () => rm(path, { force: true }).catch(complain))
  await writeFile(path, JSON.stringify({ pid: process.pid, home, build, fault }), { mode: 0o600 })
}

async function load(context) {
  const { companion } = JSON.parse(await readFile(new URL('package.json', import.meta.url), 'utf8'))
  try {
    const { mount } = await import(`./${companion.build}/plugin.js`)
    mount(context, companion)
  } catch (error) {
    complain(error)
    await reportFailure(context, companion, error.message)
  }
}

export function apply(context) {
  load(context).catch(complain)
}
