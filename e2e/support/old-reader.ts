import { createRequire } from 'node:module'
import { pathToFileURL } from 'node:url'

/** The reader of the real DSH 0.1.0, in this process, on a `sessions` folder. */
export async function oldReader(root) {
  const { resolve } = createRequire(new URL('../dsh/package.json', import.meta.url))
  const load = (name) => import(pathToFileURL(resolve(`@deepseek-ai/${name}`)).href)
  const context = new (await load('cordis')).Context()
  await context.plugin((await load('dsh-session')).default)
  await context.plugin((await load('dsh-session-persistence-jsonl')).default, { root })
  const read = (id) => context.sessionPersistence.inspect(id)
  return {
    read,
    refusalOf: (id) =>
      read(id).then(
        () => undefined,
        (error) => error.message,
      ),
  }
}
