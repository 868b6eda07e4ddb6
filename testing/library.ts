import { onTestFinished } from 'vitest'
import { Library } from '../electron/engine/library/library.ts'

/** A library over a sandbox, brought up to date. `sync` does that again. */
export async function openLibrary(box, folders = []) {
  const library = new Library({ places: box.places, folders })
  onTestFinished(() => library.index.close())
  const sync = async () => {
    await library.scan()
    await library.update()
    return library
  }
  return Object.assign(await sync(), { sync })
}
