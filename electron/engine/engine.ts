import type { z } from 'zod'
import type { AppEvent, EngineApi, LibraryApi, Served, SessionApi, SettingsApi } from '#shared/api.ts'
import { LIBRARY_CALLS, SESSION_CALLS, SETTINGS_CALLS } from './arguments.ts'
import type { LibraryLinks } from './library/library-service.ts'
import type { Places } from './places.ts'
import { replyText } from './reply.ts'
import { SettingsStore } from './settings/settings-store.ts'
import { Supervisor } from './threads/supervisor.ts'
import type { ViewerControls, ViewerLinks } from './viewer/viewer-service.ts'

export interface Engine extends EngineApi {
  /** Any call of the API, answered with the JSON of a `Reply`. */
  answer(method: string, args: unknown[]): string
}

type Handler = (...args: unknown[]) => unknown

/** Puts each call's check in front of whoever answers it. */
function checked<Api>(schemas: Record<keyof Api, z.ZodType>, handlerOf: (method: never) => Handler): Served<Api> {
  const entries = Object.entries<z.ZodType>(schemas).map(([method, schema]) => [
    method,
    (...args: unknown[]) => handlerOf(method as never)(...(schema.parse(args) as unknown[])),
  ])
  return Object.fromEntries(entries) as Served<Api>
}

/**
 * The engine keeps the settings, and passes all else to two reader threads: the viewer has the open sessions, and the
 * library has the index. It does no long work itself, so it always answers.
 */
export function serveEngine(places: Places, scripts: URL, emit: (event: AppEvent) => void): Served<Engine> {
  const store = new SettingsStore(places.data)

  const library = new Supervisor<LibraryApi & LibraryLinks>({
    thread: 'library',
    script: new URL('library.js', scripts),
    workerData: () => ({ places, folders: store.values.folders }),
    local: {
      emit(event) {
        emit(event)
        if (event.kind === 'library-changed') viewer.call('libraryChanged').catch(() => {})
      },
    },
  })

  const links: Served<ViewerLinks> = {
    emit,
    locate: (key) => library.call('locate', key),
    relatives: (key) => library.call('relatives', key),
    touch: (key) => library.call('touch', key),
    hold: (forMs) => library.call('hold', forMs),
  }
  const viewer = new Supervisor<SessionApi & ViewerControls>({
    thread: 'viewer',
    script: new URL('viewer.js', scripts),
    workerData: () => places,
    local: links,
  })

  const settings: Served<SettingsApi> = {
    settings: () => ({ values: store.values, problem: store.problem }),
    async setSetting(name, value) {
      store.set(name, value)
      emit({ kind: 'settings-changed' })
      if (name === 'folders') await library.call('setFolders', store.values.folders)
    },
  }

  const api = {
    ...checked<SessionApi>(
      SESSION_CALLS,
      (method) =>
        (...args) =>
          viewer.call(method, ...(args as never)),
    ),
    ...checked<LibraryApi>(
      LIBRARY_CALLS,
      (method) =>
        (...args) =>
          library.call(method, ...(args as never)),
    ),
    ...checked<SettingsApi>(SETTINGS_CALLS, (method) => settings[method]),
  }
  const whole: Served<EngineApi> = {
    ...api,
    async removeImport(key) {
      // Windows cannot delete a file that is open.
      await viewer.call('closeImports')
      await api.removeImport(key)
    },
  }
  return { ...whole, answer: (method, args) => replyText(whole, method, args) }
}
