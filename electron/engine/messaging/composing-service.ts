import { isDeepStrictEqual } from 'node:util'
import type { Served } from '#shared/api.ts'
import type { ComposingApi } from '#shared/calls/composing.ts'
import type { Controls } from '#shared/composing.ts'
import { DRAFTS } from '#shared/drafts.ts'
import { fail } from '#shared/errors.ts'
import type { AppEvent } from '#shared/events.ts'
import type { Commands } from './commands.ts'
import type { Host } from './host.ts'
import { base64Of, checkImages, imageOf, type Image } from './image-store.ts'
import type { Messenger } from './messenger.ts'
import { imagesOf, retry, runParked } from './resending.ts'
import { isSideThread } from './side-threads.ts'

/** The calls of the message box that send nothing out of a draft. */
export function serveComposing(
  messenger: Messenger,
  commands: Commands,
  emit: (event: AppEvent) => void,
): Served<Omit<ComposingApi, 'runCommand' | 'branch'>> {
  const { parts } = messenger
  const { store, connection, logs, find } = parts
  /** DSH reads the whole of a cold session's log to answer, so it is asked again only when that has changed. */
  let known: { host: Host; stamp: string; controls: Controls } | undefined
  /** Two clicks must not both find the same message parked. */
  const starting = new Map<string, Promise<void>>()

  async function promptAt(
    sessionId: string,
    index: number,
  ): Promise<{ text: string; images: Image[]; isFirst: boolean }> {
    const prompt = (await logs.editablePrompt(sessionId, index)) ?? fail('no-branch')
    return { ...prompt, images: await imagesOf(parts, sessionId, prompt) }
  }

  async function controlsOf(sessionId: string): Promise<Controls> {
    const host = await connection.require()
    const stamp = `${sessionId} ${find(sessionId)?.stamp}`
    if (known?.host === host && known.stamp === stamp) return known.controls
    const [state, standing] = await Promise.all([host.extras.state(sessionId), logs.standing(sessionId)])
    const logged = state.asOfSeq === undefined ? standing?.settings : undefined
    const controls = {
      model: state.model ?? (logged?.model === undefined ? undefined : { provider: '', model: logged.model }),
      permission: logged?.sandbox ?? state.permission,
      context: state.context,
      isSideThread: isSideThread(parts, sessionId, standing),
    }
    known = { host, stamp, controls }
    return controls
  }

  return {
    draftImages: (draft) => store.images.of({ draft }),
    draftImage(id) {
      const [image] = store.images.read([{ id }])
      return image ? `data:${image.mediaType};base64,${base64Of(image)}` : null
    },
    attach(draft, name, data) {
      const image = imageOf(name, data)
      checkImages([...store.images.of({ draft }), { bytes: data.length }])
      store.images.add({ draft }, [image])
      emit({ kind: 'receipts-changed' })
    },
    detach(draft, id) {
      store.images.remove(store.images.of({ draft }).filter((image) => image.id === id))
      emit({ kind: 'receipts-changed' })
    },
    commands: (sessionId) => commands.list(sessionId),
    async steerGoal(sessionId, step) {
      await commands.run(sessionId, `/goal ${step}`)
    },
    choices: async () => (await connection.require()).extras.choices(),
    controls: (_key, sessionId) => controlsOf(sessionId),
    async choose(sessionId, setup) {
      try {
        await messenger.choose(sessionId, setup)
      } finally {
        known = undefined
        emit({ kind: 'link-changed' })
      }
    },
    retry: (sessionId, turn) => retry(messenger, sessionId, turn),
    runParked(sessionId) {
      const run = starting.get(sessionId) ?? runParked(messenger, sessionId).finally(() => starting.delete(sessionId))
      starting.set(sessionId, run)
      return run
    },
    async beginEdit(sessionId, rowId) {
      const { model, permission } = await controlsOf(sessionId)
      const index = (await logs.promptIndex(sessionId, rowId)) ?? fail('no-branch')
      const { text, images, isFirst } = await promptAt(sessionId, index)
      store.beginDraft(DRAFTS.edit(sessionId, index), text, images)
      emit({ kind: 'receipts-changed' })
      return { index, isFirst, setup: { model, permission } }
    },
    async endEdit(sessionId, index) {
      const draft = DRAFTS.edit(sessionId, index)
      const { text, images } = await promptAt(sessionId, index)
      const sizes = store.images.of({ draft }).map(({ bytes }) => bytes)
      const original = images.map(({ data }) => data.length)
      if (store.draft(draft) === text && isDeepStrictEqual(sizes, original)) store.withdrawDraft(draft)
    },
  }
}
