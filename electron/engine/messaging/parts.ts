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

/** What it takes to talk to DSH, put together the same way for the window and for the command line. */
export function assemble(
  places: Places,
  settings: () => Settings,
  logs: Remote<LogFacts>,
  events: Pick<ConnectionOptions, 'onLink' | 'onPresence' | 'onAsks'> = {},
): MessengerParts {
  const find = (sessionId: string): Found | undefined => findSession(rootsOf(places, settings().folders), sessionId)
  const connection = new Connection({
    where: () =>
      chooseAddress(
        places.webUrl,
        settings().dshUrl,
        hostReports(places).flatMap(({ address }) => address ?? []),
      ),
    signIns: new SignInFile(places.data),
    hasLog: (ids) => ids.some(find),
    ...events,
  })
  return { connection, store: new MessageStore(places.data), logs, find, places, settings }
}
