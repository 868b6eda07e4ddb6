import { dirname, join } from 'node:path'
import { onTestFinished } from 'vitest'
import { defaultSettings } from '#shared/settings.ts'
import { Fleet } from '../electron/engine/agents/fleet.ts'
import { taskTranscripts } from '../electron/engine/agents/task-transcripts.ts'
import { Library } from '../electron/engine/library/library.ts'

/** A library over a sandbox, brought up to date. `sync` does that again. */
export async function openLibrary(box, folders = []) {
  const root = dirname(box.places.data)
  const fleet = new Fleet(() => ({ ...defaultSettings(), homeDir: join(root, '.dsh/herdr') }))
  const tasks = async () => (await taskTranscripts(fleet)).transcripts
  const library = new Library({
    places: box.places,
    folders,
    env: {
      PI_CODING_AGENT_DIR: join(root, '.pi/agent'),
      CODEX_HOME: join(root, '.codex'),
      CLAUDE_CONFIG_DIR: join(root, '.claude'),
      XDG_DATA_HOME: join(root, '.local/share'),
    },
    tasks,
  })
  onTestFinished(() => library.index.close())
  const sync = async () => {
    await library.scan()
    await library.update()
    return library
  }
  return Object.assign(await sync(), { sync, fleet })
}
