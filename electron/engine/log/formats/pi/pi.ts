import type { Format } from '../format.ts'
import { readHeader } from './entries.ts'

export const PI: Format = {
  name: 'pi',
  allows: { check: false, repair: false, modelView: false },
  readHeader,
}
