// DSH does not start if one of its plugins fails to load or waits for a service. So this one asks for no service, and
// loads the rest of itself afterwards, where a failure is only reported.
import { readFile } from 'node:fs/promises'

export const name = 'dsh-companion'

async function load(context) {
  const { companion } = JSON.parse(await readFile(new URL('package.json', import.meta.url), 'utf8'))
  const { mount } = await import(`./${companion.build}/plugin.js`)
  mount(context, companion)
}

export function apply(context) {
  load(context).catch((error) => console.error(`dsh-companion: the plugin could not be loaded: ${error.message}`))
}
