import { dirname } from 'node:path'
import { fail } from '#shared/errors.ts'
import { verdict } from '#shared/locales/en/verdict.ts'
import type { Check } from '#shared/messaging.ts'
import { check } from '../check.ts'
import { statsOf } from '../places.ts'
import type { Rescue } from './rescue.ts'
import { stoppersIn } from './stoppers.ts'

const NAMED = 3

/** Whether anything in a home costs DSH every session. A log that costs only itself is for Health. */
export function layoutChecks(rescue: Rescue): Promise<Check[]> {
  return Promise.all(
    rescue.roots.filter(statsOf).map((root) =>
      check('layout', async () => {
        const { dsh } = rescue.dshFor(root)
        const paths = (await stoppersIn(root, dsh)).map(({ path }) => path)
        const detail = paths.slice(0, NAMED).join(', ') + (paths.length > NAMED ? ` (+${paths.length - NAMED})` : '')
        return paths.length > 0
          ? fail('home-stopped', { name: dirname(root), detail })
          : `${root} (${verdict.dsh[dsh ?? 'current']})`
      }),
    ),
  )
}
