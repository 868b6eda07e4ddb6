import type { Format } from '../format.ts'
import { readHeader } from './normalise.ts'

export const DSH: Format = {
  name: 'dsh',
  allows: { check: true, repair: true, modelView: true },
  readHeader,
}
