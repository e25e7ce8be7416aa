// All that the driver uses of mysql2 beyond its typings. Only this directory may use it, and test/driver/mysql2.test.ts
// checks each assumption.
import type * as Mysql2 from "mysql2"
import type { EventEmitter } from "node:events"
import type { Duplex } from "node:stream"

export type Callback = (error: unknown, raw?: unknown, fields?: ReadonlyArray<unknown>) => void

export interface Greeting {
  readonly connectionId: number
  readonly serverVersion: string
}

export interface Packet {
  buffer: Buffer
  start: number
  /** With its header of four bytes. */
  length(): number
  isEOF(): boolean
  eofWarningCount(): number
  eofStatusFlags(): number
  offset: number
  end: number
  peekByte(): number
  skip(bytes: number): void
  readInt8(): number
  readInt16(): number
  readLengthCodedNumber(asText?: boolean): number
  readLengthCodedString(encoding: string): string | null
  /** A row parser reads values with these: `read` in the binary protocol, and `parse` in text. */
  readFloat(): number
  readDateTime(timezone: string): Date | null
  readDateTimeString(decimals: number): string
  parseDate(timezone: string): Date | null
  parseDateTime(timezone: string): Date | null
  parseJson(encoding: string, supportBigNumbers: boolean): unknown
}

export interface RowParser {
  next(packet: Packet, fields: unknown, options: unknown): unknown
}

export interface PreparedStatement {
  readonly query: string
  readonly parameterCount: number
  readonly columns: ReadonlyArray<Mysql2.FieldPacket>
  /** Ours: the types that its placeholders have taken on. */
  stickyTypes?: Array<string | undefined>
}

/** The command that looks a statement up, and prepares it if it is not there. */
export interface Prepare {
  /** Other commands lack it. */
  readonly useCache?: boolean
  readonly options: { readonly values?: ReadonlyArray<unknown> }
  start: (packet: unknown, connection: Connection) => unknown
}

export interface StatementCache {
  get: (key: string) => PreparedStatement | undefined
  set: (key: string, statement: PreparedStatement) => void
  /** Also closes the statement on the server, as `evict` does. */
  delete(key: string): boolean
  evict(count: number): void
  /** The most recently used comes first. */
  entries(): Iterable<readonly [string, PreparedStatement]>
}

export interface Connection extends Mysql2.Connection {
  readonly stream: Duplex
  readonly serverStatus: number
  readonly clientEncoding: string
  readonly _statements: StatementCache
  readonly serverCapabilityFlags: number
  /** With compression, the packets that wait to be inflated. */
  readonly inflateQueue?: { readonly _running: boolean; push(task: (turn: { done(): void }) => void): void }
  addCommand: (command: Prepare) => unknown
  writePacket: (packet: Packet) => void
}

export interface Command extends EventEmitter {
  readonly next: unknown
  readonly start: unknown
  /** Set once a statement that is to be executed has been prepared. */
  readonly statement?: PreparedStatement | undefined
  execute: (packet: Packet | undefined, connection: Connection) => boolean
  /** Its parser is built from these, after the `fields` event and at the latest in the step `fieldsEOF`. */
  readonly options: Mysql2.ConnectionOptions
  _rowParser: RowParser
  /** Four of the steps that `next` can be: each waits for one kind of packet. */
  readonly fieldsEOF: unknown
  readonly resultsetHeader: unknown
  readonly infileOk: unknown
  readonly row: unknown
  /** The rows or the header of each result so far, its columns, and the index of the result that is being read. */
  readonly _rows: ReadonlyArray<unknown>
  readonly _fields: ReadonlyArray<ReadonlyArray<unknown> | undefined>
  readonly _resultIndex: number
  /** Takes the rows of that result. It is set before the `fields` event. */
  _currentRows: { push(row: unknown): void }
  _failed(): boolean
}
