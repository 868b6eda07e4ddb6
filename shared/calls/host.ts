import { z } from 'zod'
import type { Repairs } from '../health.ts'
import type { FailureFilter } from '../library.ts'
import { SCREENS, type Screen } from '../screens.ts'
import { SHARE_FORMATS, type ShareFormat } from '../share.ts'
import { action, body, text, type ApiOf } from './declare.ts'
import { moment } from './health.ts'
import { failureFilter } from './library.ts'

/** A screen, and the session or the agent that is open on it. */
export interface Showing {
  screen: Screen
  key?: string
  agent?: string
}

/** What only Electron's main process can do. The `save` calls return the chosen path, if the user chose one. */
export const HOST_CALLS = {
  pickLogs: action<() => string[]>([]),
  pickFolder: action<() => string | undefined>([]),
  samplePaths: action<() => string[]>([]),
  /** The files that the app was asked to open since the last call. */
  takeFiles: action<() => string[]>([]),
  /** Lists them under File > Open Recent. */
  addRecent: action<(paths: string[]) => void>([z.array(text)]),
  /** Nothing is notified that the user can see. */
  showing: action<(place: Showing) => void>([
    z.object({ screen: z.enum(SCREENS), key: text.optional(), agent: text.optional() }),
  ]),
  saveReport: action<(report: string) => string | undefined>([body]),
  saveFailures: action<(filter: FailureFilter) => string | undefined>([failureFilter]),
  saveShared: action<(name: string, format: ShareFormat, text: string) => string | undefined>([
    body,
    z.enum(SHARE_FORMATS),
    body,
  ]),
  saveRepair: action<
    (id: string, plan: string, modifiedMs: number | undefined) => (Repairs & { copy: string }) | undefined
  >([text, text, moment]),
  reveal: action<(key: string) => void>([text]),
  revealTask: action<(id: string) => void>([text]),
  openLink: action<(url: string) => void>([body]),
  copy: action<(text: string) => void>([body]),
}

export type HostApi = ApiOf<typeof HOST_CALLS>
