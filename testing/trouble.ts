import OUTPUTS from '../electron/engine/log/checks/runners.fixture.json' with { type: 'json' }
import { bash, edit, LogBuilder } from './log-builder.ts'

/** Pieces of sessions that go wrong without saying so. The outputs are those of a real `node --test`. */

export const { failing: RED, passing: GREEN } = OUTPUTS['node --test']

export const red = (command = 'npm test', output = RED) => bash(command, `${output}\n[exit code: 1]`)
export const green = (command = 'npm test') => bash(command, GREEN)
export const change = (path = 'src/cart.js') => edit(path, 'a', 'b')

export function falseClaim(header = {}) {
  return new LogBuilder(header).title('Fix the cart').turn('Fix the total.', change(), red(), 'Done. All tests pass.')
}
