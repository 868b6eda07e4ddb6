import { planNamed, planner } from '../electron/engine/health/repair.ts'
import { chooseAddress } from '../electron/engine/messaging/address.ts'
import { Connection } from '../electron/engine/messaging/connection.ts'
import { SignInFile } from '../electron/engine/messaging/sign-in-file.ts'
import { Rescue } from '../electron/engine/rescue/rescue.ts'

/** The rescue of a sandbox's home, as a newly started process has it. `steps` can wrap those of the planner. */
export function rescueIn(box, steps = {}) {
  const where = () => chooseAddress(box.webUrl, '')
  const connection = new Connection({ where, signIns: new SignInFile(box.places.data), hasLog: () => true })
  const rescue = new Rescue(box.places, connection, { ...planner, ...steps })
  async function repair(path, plan = 'mend', isDshStopped = false) {
    const repairs = await rescue.repairsOf({ path })
    return rescue.repair({ path, findings: [] }, repairs, planNamed(repairs.plans, plan), { isDshStopped })
  }
  return { rescue, repair }
}
