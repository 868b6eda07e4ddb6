import type { Header } from '../events/event.ts'

/** All that differs from one agent's logs to another's. */
export interface Format {
  /** What its headers give as their `format`. */
  name: string
  /** What can be done with its logs, besides reading them. */
  allows: Allowed
  /** The header, if this record is the one that its logs start with. */
  readHeader(record: unknown): Header | undefined
  /** How the library finds its logs, where each is one file. DSH's are folders in homes, which the library knows. */
  transcripts?: Transcripts
}

export interface Transcripts {
  /** Where the agent keeps them, from the environment alone, since nothing of the agent's is read unasked. May start with `~`. */
  ownFolder: (env: NodeJS.ProcessEnv) => string
  /** Which of a folder's files are its logs. Outside its own folder, only a telling name makes one. */
  among: (names: string[], isOwnFolder: boolean) => string[]
}

export interface Allowed {
  /** Hold it to the rules by which DSH loads a log. */
  check: boolean
  repair: boolean
  /** Show what the model was given, for which the log must have the system prompt and what each compaction replaced. */
  modelView: boolean
}
