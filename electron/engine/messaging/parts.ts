import type { Remote } from '#shared/api.ts'
import type { Settings } from '#shared/settings.ts'
import { findSession, type Found } from '../library/discovery.ts'
import { rootsOf, type Places } from '../places.ts'
import { hostReports } from '../plugin-setup/host-reports.ts'
import { chooseAddress } from './address.ts'
import { Connection, type ConnectionOptions } from './connection.ts'
import { MessageStore } from './message-store.ts'
import type { MessengerParts } from './messenger.ts'
import { SignInFile } from './sign-in-file.ts'
import type { LogFacts } from './session-logs.ts'

type Events = Pick<ConnectionOptions, 'onLink' | 'onPresence' | 'onAsks'>

function finder(places: Places, settings: () => Settings): (sessionId: string) => Found | undefined {
  return (sessionId) => findSession(rootsOf(places, settings().folders), sessionId)
}

export function connectionTo(places: Places, settings: () => Settings, events: Events = {}): Connection {
  return new Connection({
    where: () =>
      chooseAddress(
        places.webUrl,
        settings().dshUrl,
        hostReports(places).flatMap(({ address }) => address ?? []),
      ),
    signIns: new SignInFile(places.data),
    hasLog: (ids) => ids.some(finder(places, settings)),
    ...events,
  })
}

/** What it takes to talk to DSH, put together the same way for the window and for the command line. */
export function assemble(
  places: Places,
  settings: () => Settings,
  logs: Remote<LogFacts>,
  events?: Events,
): MessengerParts {
  const connection = connectionTo(places, settings, events)
  return { connection, store: new MessageStore(places.data), logs, find: finder(places, settings), places, settings }
}
