import { familyOf } from '../electron/engine/viewer/export.ts'
import { OpenLog } from '../electron/engine/viewer/open-log.ts'

const NO_RELATIVES = {
  relatives: async () => ({ entry: undefined, parent: undefined, children: [] }),
  locate: async () => ({ file: '' }),
}

/** The family of a log that is in no library. */
export function alone(log) {
  const surroundings = { library: NO_RELATIVES, places: { homes: [], data: '' }, prices: { prices: [], currency: '$' } }
  return familyOf(surroundings, 'key', new OpenLog(log, { path: '' }))
}
