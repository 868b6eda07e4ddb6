import { isObject, type Json } from '../../json.ts'

/** A way to describe JSON from which both follow: what is wrong with a value, and the nearest value that is right. */

export interface Flaw {
  kind: 'extra-member' | 'missing-member' | 'wrong-member'
  /** The path to it, without the indexes of lists. */
  member: string
}

export interface Fitting {
  /** The number of the event, from which a missing id is made. */
  seq: number
  changes: { kind: 'drop-member' | 'set-member'; member: string }[]
}

export interface Shape {
  flawIn: (value: unknown) => Flaw | undefined
  /** For a value with a flaw. Undefined means that nothing can be made of it. */
  mend: (value: unknown, path: string, fitting: Fitting) => unknown
}

type Members = Record<string, Shape>

const WRONG: Flaw = { kind: 'wrong-member', member: '' }

function pathTo(outer: string, inner: string): string {
  return outer && inner ? `${outer}.${inner}` : outer || inner
}

export function fit(shape: Shape, value: unknown, path: string, fitting: Fitting): unknown {
  if (!shape.flawIn(value)) return value
  const noted = fitting.changes.length
  const mended = shape.mend(value, path, fitting)
  if (mended === undefined) fitting.changes.length = noted
  return mended
}

export function leaf(holds: (value: unknown) => boolean): Shape {
  return { flawIn: (value) => (holds(value) ? undefined : WRONG), mend: () => undefined }
}

export function isCount(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) >= 0 && !Object.is(value, -0)
}

export function isName(value: unknown): value is string {
  return typeof value === 'string' && value !== ''
}

export const ANY = leaf((value) => value !== undefined)
export const NEVER = leaf(() => false)
export const TEXT = leaf((value) => typeof value === 'string')
export const NAME = leaf(isName)
export const FLAG = leaf((value) => typeof value === 'boolean')
export const COUNT = leaf(isCount)
export const POSITIVE = leaf((value) => isCount(value) && value > 0)
export const INTEGER = leaf((value) => Number.isSafeInteger(value) && !Object.is(value, -0))
export const OBJECT = leaf(isObject)

export function between(least: number, most = Number.MAX_VALUE): Shape {
  return leaf((value) => typeof value === 'number' && value >= least && value <= most && !Object.is(value, -0))
}

export function oneOf(...choices: unknown[]): Shape {
  return leaf((value) => choices.includes(value))
}

/** Says what to put in place of a value that cannot be mended. */
export function or(shape: Shape, standIn: (value: unknown, fitting: Fitting) => unknown): Shape {
  return {
    flawIn: shape.flawIn,
    mend(value, path, fitting) {
      const mended = fit(shape, value, path, fitting)
      if (mended !== undefined) return mended
      const made = standIn(value, fitting)
      fitting.changes.push({ kind: 'set-member', member: path })
      return fit(shape, made, path, fitting)
    },
  }
}

export function always(constant: unknown): Shape {
  return or(oneOf(constant), () => constant)
}

export function list(item: Shape): Shape {
  return {
    flawIn(value) {
      if (!Array.isArray(value)) return WRONG
      for (const one of value) {
        const flaw = item.flawIn(one)
        if (flaw) return flaw
      }
      return undefined
    },
    mend(value, path, fitting) {
      const mended = Array.isArray(value) ? value.map((one) => fit(item, one, path, fitting)) : [undefined]
      return mended.includes(undefined) ? undefined : mended
    },
  }
}

function object(required: Members, optional: Members, others: Shape): Shape {
  const needed = Object.keys(required)
  const members = new Map(
    Object.entries({ ...optional, ...required }).map(([key, shape]) => [
      key,
      { shape, needs: Number(key in required) },
    ]),
  )
  return {
    flawIn(value) {
      if (!isObject(value)) return WRONG
      let found = 0
      for (const key in value) {
        const member = members.get(key)
        if (!member && others === NEVER) return { kind: 'extra-member', member: key }
        if (!member) continue
        found += member.needs
        const flaw = member.shape.flawIn(value[key])
        if (flaw) return { kind: member.shape === NEVER ? 'extra-member' : flaw.kind, member: pathTo(key, flaw.member) }
      }
      return found === needed.length
        ? undefined
        : { kind: 'missing-member', member: needed.find((key) => !(key in value))! }
    },
    mend(value, path, fitting) {
      if (!isObject(value)) return undefined
      const kept: [string, unknown][] = []
      for (const key of new Set([...Object.keys(value), ...needed])) {
        const { shape = others, needs = 0 } = members.get(key) ?? {}
        const mended = fit(shape, value[key], pathTo(path, key), fitting)
        if (mended !== undefined) kept.push([key, mended])
        else if (needs) return undefined
        else fitting.changes.push({ kind: 'drop-member', member: pathTo(path, key) })
      }
      return Object.fromEntries(kept)
    },
  }
}

/** An object with these members and no others. */
export function exact(required: Members, optional: Members = {}): Shape {
  return object(required, optional, NEVER)
}

/** An object with these members, and any others. */
export function loose(required: Members, optional: Members = {}): Shape {
  return object(required, optional, ANY)
}

/** An object whose shape depends on one of its members. */
export function by(key: string, cases: Members, otherwise?: Shape): Shape {
  const shapes = new Map<unknown, Shape>(Object.entries(cases))
  const rest = otherwise ?? loose({ [key]: NEVER_MENDED })
  const shapeOf = (value: unknown): Shape => (isObject(value) && shapes.get(value[key])) || rest
  return {
    flawIn: (value) => shapeOf(value).flawIn(value),
    mend: (value, path, fitting) => shapeOf(value).mend(value, path, fitting),
  }
}

/** Unlike `NEVER`, it is the value that is wrong and not the member's being there. */
const NEVER_MENDED = leaf(() => false)

/** Adds a rule between members. `member` is the one to blame, and the one that is dropped to satisfy the rule. */
export function where<T = Json>(shape: Shape, member: string, holds: (value: T) => boolean): Shape {
  return {
    flawIn: (value) => shape.flawIn(value) ?? (holds(value as T) ? undefined : { kind: 'wrong-member', member }),
    mend(value, path, fitting) {
      const mended = fit(shape, value, path, fitting)
      if (mended === undefined || holds(mended as T)) return mended
      if (!isObject(mended)) return undefined
      const { [member]: _dropped, ...rest } = mended
      fitting.changes.push({ kind: 'drop-member', member: pathTo(path, member) })
      return !shape.flawIn(rest) && holds(rest as T) ? rest : undefined
    },
  }
}

export function filled(item: Shape, most = Infinity): Shape {
  return where<unknown[]>(list(item), '', ({ length }) => length > 0 && length <= most)
}
