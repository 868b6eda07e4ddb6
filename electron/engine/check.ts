import { toProblem } from '#shared/errors.ts'
import type { Check } from '#shared/messaging.ts'

/** One line of Diagnostics. `test` returns what it found, or throws what is wrong. */
export async function check(
  id: Check['id'],
  test: () => string | Promise<string>,
  severity: Check['status'] = 'fail',
): Promise<Check> {
  try {
    return { id, status: 'ok', detail: await test() }
  } catch (error) {
    return { id, status: severity, detail: '', problem: toProblem(error) }
  }
}
