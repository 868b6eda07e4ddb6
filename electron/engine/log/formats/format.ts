import type { DatabaseSync } from 'node:sqlite'
import type { FindingFacts, FindingKind } from '#shared/findings.ts'
import type { Allowed } from '#shared/session.ts'
import type { Json } from '../../json.ts'
import type { Asked, Edit, Header, LogEvent, Result } from '../events/event.ts'

/** All that differs from one agent's logs to another's. */
export interface Format {
  /** What its headers give as their `format`. */
  name: string
  /** What can be done with its logs, besides reading them. */
  allows: Allowed
  /** The header, if this record is the one that its logs start with. */
  readHeader(record: unknown): Header | undefined
  /** The events in a record, which needs no other to be understood. None means that it is damaged. */
  readEvents(record: unknown): LogEvent[]
  /**
   * For a log that repeats itself, or leaves things to be understood from earlier records: the events to fold in place
   * of a record's own. It may drop and add events, but no text. It is shown the header's record too, and may fill in the
   * header. `memory` starts empty, is stored with the reading, and so must stay plain data.
   */
  inContext?(record: Json, events: LogEvent[], header: Header, memory: object): LogEvent[]
  /** For a log that can come as one JSON document: how that starts, and the records to read in its place. */
  document?: { opening: RegExp; recordsOf: (document: unknown) => Iterable<Json> }
  /** A quicker way than parsing to the record in some lines. Unless `isWhole`, it may lack what the fold does not use. */
  skim?(line: string, isWhole: boolean): Json | undefined
  /** As `skim`, from the gist at some place among numbers, and the bytes in which its line starts. */
  fromGist?(gists: ArrayLike<number>, at: number, text: Buffer, start: number): Json | undefined
  /** What is wrong with a header, or with the file's name and encoding beside it. */
  headerFindings?(header: Header, name: string, isCompressed: boolean): [FindingKind, FindingFacts][]
  /** How the app names a log's format to the user. */
  label(header: Header): string
  tools: Tools
  /** How the library finds its logs, where each is one file. DSH's are folders in homes, which the library knows. */
  transcripts?: Transcripts
}

/** All that the fold wants of the bulk of a line, as numbers that cross from another thread for next to nothing. */
export type Gist = [kind: number, number, number, number, number]

export interface Transcripts {
  /** The agent's name, as its users write it. */
  agent: string
  /** Where the agent keeps them, from the environment alone, since nothing of the agent's is read unasked. May start with `~`. */
  ownFolder: (env: NodeJS.ProcessEnv) => string
  /** Which of a folder's files are its logs. Outside its own folder, only a telling name makes one. */
  among: (names: string[], isOwnFolder: boolean, folder: string) => string[]
  /** Set if those files are databases, each with many sessions. They are at the top of its folder. */
  database?: Database
  /** For an agent that keeps its sessions' titles in a file apart: where that is, and the titles in it by id. */
  titles?: {
    file: (ownFolder: string) => string
    read: (text: string) => Map<string, string>
    idOf: (logName: string) => string | undefined
  }
}

/** A session in a database. */
export interface SessionState {
  id: string
  parentId: string | undefined
  cwd: string | undefined
  /** Changes whenever the session does. */
  stamp: string
  modifiedMs: number
}

export interface Database {
  name: RegExp
  sessionsIn(db: DatabaseSync, onlyId?: string): SessionState[]
  /** The records to read as its log, if there is such a session. */
  recordsOf(db: DatabaseSync, sessionId: string): Iterable<Json> | undefined
}

/** What a format knows of its agent's tools. Any other tool gets a generic row and a generic view. */
export interface Tools {
  describe(tool: string, rawArguments: unknown): Asked
  /** What an edit did: the tool's own account if it gave one, or else what it was asked to do. */
  editsOf(call: Asked, result: Result | undefined): Edit[]
  /** The part of a file that a read gave, without what the tool puts around it. */
  fileIn?(result: Result): { text: string; language: string; firstLine: number } | undefined
  /** Whether its arguments and result are what an agent or the user says, which a report leaves out. */
  relaysConversation(call: Asked): boolean
  /** Whether the agent, not the command, printed this line of a command's output. */
  isMarker(line: string): boolean
}
