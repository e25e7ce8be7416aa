// All that the driver uses of a mysql2 connection beyond its typings.
import type * as Mysql2 from "mysql2"
import type { EventEmitter } from "node:events"
import type { Duplex } from "node:stream"

export type Callback = (error: unknown, raw?: unknown, fields?: ReadonlyArray<unknown>) => void

export interface Greeting {
  readonly connectionId: number
  readonly serverVersion: string
}

export interface Packet {
  readonly buffer: Buffer
  /** With its header of four bytes. */
  length(): number
  isEOF(): boolean
  eofWarningCount(): number
}

export interface PreparedStatement {
  readonly query: string
  readonly parameterCount: number
}

export interface StatementCache {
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
  writePacket: (packet: Packet) => void
}

export interface Command extends EventEmitter {
  onResult: Callback | undefined
  readonly next: unknown
  readonly start: unknown
  /** Set once a statement that is to be executed has been prepared. */
  readonly statement?: PreparedStatement | undefined
  execute: (packet: Packet | undefined, connection: Connection) => boolean
}
