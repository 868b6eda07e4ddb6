import { expect, test as base } from './app.ts'
import { RealDsh } from './real-dsh.ts'
import { SlashDouble } from './slash-double.ts'

/** Adds `dsh`: a real one that the app and the commands are pointed at, directly or through the newer protocol. */
export const test = base.extend({
  protocol: ['dotted', { option: true }],
  async dsh({ sandbox, protocol }, provide) {
    const dsh = new RealDsh(sandbox)
    const double = protocol === 'slash' ? new SlashDouble(dsh) : undefined
    const startAgain = async () => {
      await dsh.start()
      await double?.start()
    }
    try {
      await startAgain()
      sandbox.webUrl = double?.url ?? dsh.origin
      await provide(Object.assign(dsh, { double, startAgain }))
    } finally {
      await dsh.stop()
      double?.stop()
    }
    expect(double?.violations ?? []).toEqual([])
  },
})

export { expect }
