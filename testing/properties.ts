import * as fc from 'fast-check'

/** Under `npm run fuzz`, each property runs so many times as long, from a new seed. */
const FUZZ = process.env.MODE === 'fuzz' ? Number(process.env.FUZZ ?? 50) : 0

/** Checks a property, on the same inputs each time unless fuzzing. */
export async function holds(property, runs) {
  await fc.assert(property, FUZZ ? { numRuns: runs * FUZZ } : { seed: 1, numRuns: runs })
}

/** Inputs for a property that is too slow to shrink, likewise the same each time unless fuzzing. */
export function samples(arbitrary, runs) {
  return fc.sample(fc.noBias(arbitrary), FUZZ ? { numRuns: runs * FUZZ } : { seed: 1, numRuns: runs })
}

/** Some bytes with a few changed, inserted or removed, and perhaps cut short. */
export function damaged(bytes) {
  const place = fc.noBias(fc.nat(bytes.length - 1))
  const flip = fc.record({ at: place, bits: fc.integer({ min: 1, max: 255 }) })
  const splice = fc.record({ at: place, removed: fc.nat(40), inserted: fc.uint8Array({ maxLength: 8 }) })
  const changes = fc.array(fc.oneof({ arbitrary: flip, weight: 3 }, splice), { maxLength: 4 })
  return fc.tuple(changes, fc.option(place, { freq: 2, nil: Infinity })).map(([list, last]) => {
    let result = Buffer.from(bytes)
    for (const { at, bits, removed, inserted } of list) {
      if (inserted) result = Buffer.concat([result.subarray(0, at), inserted, result.subarray(at + removed)])
      else result[at] ^= bits
    }
    return result.subarray(0, last + 1)
  })
}

function pathsIn(value, path = []) {
  const children = typeof value === 'object' && value !== null ? Object.entries(value) : []
  return [path, ...children.flatMap(([key, child]) => pathsIn(child, [...path, key]))]
}

export const ODD_VALUES = [
  undefined,
  null,
  '',
  '__proto__',
  'constructor',
  -1,
  0.5,
  2 ** 53,
  1e308,
  true,
  [],
  [null],
  {},
]

/** A JSON value with a few of its parts missing, or replaced by something of another kind. */
export function misshapen(value, maxChanges = 6) {
  const change = fc.tuple(
    fc.noBias(fc.constantFrom(...pathsIn(value).slice(1))),
    fc.oneof({ arbitrary: fc.constantFrom(...ODD_VALUES), weight: 3 }, fc.jsonValue({ maxDepth: 2 })),
  )
  return fc.array(change, { minLength: 1, maxLength: maxChanges, size: 'max' }).map((changes) => {
    const copy = JSON.parse(JSON.stringify(value))
    for (const [path, replacement] of changes) {
      const parent = path
        .slice(0, -1)
        .reduce((part, key) => (part && Object.hasOwn(part, key) ? part[key] : null), copy)
      const canHold = typeof parent === 'object' && parent !== null
      if (canHold && (!Array.isArray(parent) || path.at(-1) in parent))
        parent[path.at(-1)] = structuredClone(replacement)
    }
    return JSON.parse(JSON.stringify(copy))
  })
}

/** A line of JSON that is misshapen, or damaged. */
export function spoiled(value) {
  const line = (changed) => Buffer.from(`${JSON.stringify(changed)}\n`)
  return fc.oneof(misshapen(value, 3).map(line), damaged(line(value)))
}
