import type { Finder } from './finders.ts'

/** One way in which a secret shows in a text. A test runs the examples. */
export interface Rule {
  find: Finder
  /** Texts in which this rule masks what stands between « and », and no rule masks anything else. */
  hides: string[]
  /** Look-alikes, which no rule touches. */
  keeps: string[]
}
