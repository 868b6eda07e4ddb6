import type { Served } from '#shared/api.ts'
import type { LandingApi } from '#shared/calls/landing.ts'
import { toProblem } from '#shared/errors.ts'
import type { Fleet } from '../fleet.ts'
import { clearAway, leftovers } from './clean-up.ts'
import { inTurn } from './journal.ts'
import { land, planLanding } from './land.ts'
import { undoable, undoLanding } from './undo.ts'

export function serveLanding(fleet: Fleet): Served<LandingApi> {
  return {
    landingPlan: async (id, reviewed) => planLanding(fleet, await fleet.task(id), reviewed),
    land: async (id, request, signal) => land(fleet, await fleet.task(id), request, signal),
    whyNoUndo: async (id) => undoable(await fleet.task(id)).then(() => null, toProblem),
    undoLanding: async (id) => undoLanding(fleet, await fleet.task(id)),
    mendLanding: async (id) => inTurn(fleet, await fleet.task(id), async () => {}),
    leftovers: async (id) => leftovers(fleet, await fleet.task(id)),
    clearAway: async (id, options) => clearAway(fleet, await fleet.task(id), options),
  }
}
