/** Why a statement had not finished when its deadline passed. A diagnosis holds no literal and no bound value. */
import type { Duration } from "effect"

/** What was seen at the deadline. Without proof it is `Unknown`. */
export type Diagnosis = RowLock | MetadataLock | PoolBusy | Working | Unknown

/** It waited for an InnoDB lock that another transaction held. */
export interface RowLock {
  readonly _tag: "RowLock"
  readonly schema: string
  readonly table: string
  /** Unset when the server does not say which connection it is. */
  readonly blocker: Blocker | undefined
}

/** It waited behind DDL, a table lock or a backup's lock. */
export interface MetadataLock {
  readonly _tag: "MetadataLock"
  /** The thread's state, such as `"Waiting for table metadata lock"`. */
  readonly state: string
}

/** It waited for a connection, or for its turn on one. */
export interface PoolBusy {
  readonly _tag: "PoolBusy"
  /** Those who had the connections, the longest first. */
  readonly holders: ReadonlyArray<Holder>
}

/** The server was executing it or sending its rows. */
export interface Working {
  readonly _tag: "Working"
  /** The thread's state, such as `"executing"`. */
  readonly state: string
}

/** We cannot tell. */
export interface Unknown {
  readonly _tag: "Unknown"
  /**
   * - `"grant"`: a row lock cannot be ruled out, because the account may not read the server's lock tables, or see the thread.
   * - `"unsupported"`: the host, or a setting, gives no way to look.
   * - `"silent"`: the server did not answer the look in time.
   * - `"limited"`: there have been too many looks of late.
   * - `"notRunning"`: the server was not running it when we looked.
   * - `"otherWait"`: it waited for something else, such as `GET_LOCK` or a replica.
   * - `"connecting"`: it waited for a connection that was being opened or checked.
   */
  readonly reason: "grant" | "unsupported" | "silent" | "limited" | "notRunning" | "otherWait" | "connecting"
  /** Says the same for a person, and names the grant or the setting. */
  readonly message: string
}

/** The transaction that held a lock. */
export interface Blocker {
  /** The server's thread id, which `KILL` takes. */
  readonly connection: number
  /** MariaDB counts it in whole seconds. */
  readonly transactionAge: Duration.Duration | undefined
  /** The last statement that it sent, if the connection is in the same pool. */
  readonly statement?: string | undefined
  /** Where it was begun, if the connection is in the same pool. */
  readonly span?: SpanRef | undefined
}

/** One use of a connection. */
export interface Holder {
  readonly kind: "statement" | "stream" | "transaction" | "session"
  /** The server's thread id. */
  readonly connection: number
  readonly heldFor: Duration.Duration
  /** The statement that it was running, or else its last. */
  readonly statement: string | undefined
  /** False while a transaction or a session runs nothing, and so waits for the program. */
  readonly running: boolean
  readonly span: SpanRef | undefined
}

/** Names the program's own span around a piece of work. */
export interface SpanRef {
  /** Unset for a span of another process. */
  readonly name: string | undefined
  readonly traceId: string
  readonly spanId: string
}
