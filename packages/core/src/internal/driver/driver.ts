/**
 * The seam between the pool and a server. The mysql2 driver and FakeServer stand behind it.
 *
 * Statements use callbacks, so that a fan-out needs no fiber for each. No method throws, and no callback runs before
 * the call that was given it has returned.
 */
import type { Compiler } from "@effect/sql/Statement"
import type { Effect } from "effect"
import type { Diagnosis, PoolBusy } from "../../Diagnosis.js"
import type { StatementFacts } from "../sql/facts.js"
import type { SqlMode } from "../sql/lexer.js"

/** Makes links to one server. */
export interface Driver {
  /** Makes a link without connecting it. `onLost` is called once if it then dies, before any pending `done`. */
  readonly open: (onLost: () => void) => Link
  /** The SQL compiler, given the transform for identifiers. */
  readonly compiler: (transform?: (name: string) => string) => Compiler
  /** OpenTelemetry's attributes for the server. They must hold no secret. */
  readonly attributes: Readonly<Record<string, unknown>>
  /** The names of the sort keys' types whose values it decodes as tokens or safe integers. Merges add no column for them. */
  readonly losslessKeys?: ReadonlyArray<string> | undefined
}

/**
 * One connection. The pool gives it one command at a time, `kill`, `close` and `together` aside. The pool also
 * sets every time limit: the effects must be interruptible, and the link is closed when one other than `kill` is interrupted.
 */
export interface Link {
  /** The server's thread id, once connected. */
  readonly id: number
  /** The kind of server, once connected. */
  readonly serverFlavor?: Flavor | undefined
  /** Names the server that it reached, once connected, since one address can lead to several. */
  readonly serverId?: string | undefined
  /** Changes when that server restarts. */
  readonly serverRun?: string | undefined
  /** The schema that it logs in to. */
  readonly configuredSchema: string | undefined
  /** Whether that server was read-only at the login. */
  readonly serverReadOnly?: boolean | undefined
  /** How its statements can be stopped, once connected. Default `"kill"`. */
  readonly cancelMode?: CancelMode | undefined
  /** Whether it takes several statements in one text. Default `false`. */
  readonly takesMultipleStatements?: boolean | undefined
  /** It does, and no proxy on the way holds back the reply to one until the last has run. Default `false`. */
  readonly sharesRoundTrips?: boolean | undefined
  /** The session's SQL mode, once connected. */
  readonly sqlMode?: SqlMode | undefined
  /** What begins a transaction, if `BEGIN` does not. */
  readonly beginStatement?: string | undefined
  /** A statement whose reply has the `Effects` that replies with rows could not carry. Unset if the host reports none. */
  readonly effectsQuery?: string | undefined
  /** Asks by another route whether its thread is there and running a statement. `undefined` if it cannot tell. */
  readonly threadIsBusy?: Effect.Effect<boolean | undefined> | undefined
  /** Asks by another route whether these statements name a table without transactions. `false` if it cannot tell. */
  readonly mayKeepWrites: (schema: string | undefined, statements: ReadonlyArray<string>) => Effect.Effect<boolean>
  /** What a cluster needs to ask of its servers. */
  readonly clusterCommands?: ClusterCommands | undefined
  /** Whether a transaction is open. It is exact whenever `done` is called, after an error too. */
  readonly inTransaction: boolean
  /** Whether autocommit is on. It is as exact as `inTransaction`. */
  readonly autocommit: boolean
  readonly connect: Effect.Effect<void, Failure>
  readonly ping: Effect.Effect<void, Failure>
  /** Forgets all session state, and restores what `connect` set up, the configured schema included. */
  readonly reset: Effect.Effect<void, Failure>
  /** Changes the default schema. `undefined` is the configured one; if there is none, it fails as `"lost"`. */
  readonly use: (schema: string | undefined) => Effect.Effect<void, Failure>
  /**
   * Sends a statement, and calls `done` exactly once. Past `request.maxRows` it first calls `overflow` once, and drops
   * every row.
   */
  readonly send: (request: Request, done: (reply: Reply) => void, overflow: () => void) => void
  /**
   * Sends the statements that `sends` passes to `send` in one round trip. The server stops at the first that fails.
   * Those after it are `skipped`, as are those that turn out not to fit, and hear of that before the last reply is given.
   * Only the last may give several results. It needs `takesMultipleStatements`.
   *
   * `begun` is called on word that the server has started on them, which tells their own time from the round trip.
   * `heldUp` is called when the oldest that has no reply needs one more round trip, and may wait for another's table.
   */
  readonly together: (sends: () => void, begun?: () => void, heldUp?: () => void) => void
  /** What is sent next is another borrower's, who must not see the last one's LAST_INSERT_ID(). */
  readonly newBorrower?: ((holdsOn: boolean) => void) | undefined
  /** Like `send`, but hands over each row as it arrives. The reply holds none of them. */
  readonly stream: (request: Request, done: (reply: Reply) => void, row: (row: unknown) => void) => Flow
  /**
   * Sends one KILL by another route, to this link's thread and no other. It also works after `close`. A `patient` KILL
   * should wait for its reply however long that takes, since `"doubt"` costs the link.
   */
  readonly kill: (target: "query" | "connection", patient?: boolean) => Effect.Effect<KillResult>
  /**
   * Asks by another route what the running statement is doing. A `kill` that follows waits a few milliseconds for it
   * at most. It also works after `close`, and may call `done` at once.
   */
  readonly look: (mayLockRows: boolean, done: (seen: Sighting) => void) => void
  /** Drops the socket without waiting for the server. A pending `done` then gets a `"lost"` failure. */
  readonly close: () => void
}

/** What a server can tell of a late statement. */
export type Sighting = Exclude<Diagnosis, PoolBusy>

/** A compiled statement. */
export interface Request {
  readonly sql: string
  readonly facts: StatementFacts
  readonly params: ReadonlyArray<unknown>
  /** `false` asks for the text protocol. */
  readonly prepared: boolean
  readonly rowsAsArray: boolean
  /** Asks for DATE, DATETIME and TIMESTAMP values as the server's text, whatever the driver's settings. */
  readonly datesAsText?: boolean | undefined
  /** `Infinity` when there is no cap. */
  readonly maxRows: number
  /** Told of the result's columns before its first row, if the driver knows them. */
  readonly columns?: ((columns: ReadonlyArray<Column>) => void) | undefined
  /** Asks for rows of the form `row[table][column]`. A driver may decline. If it obliges, each `Column` has a `table`. */
  readonly nested?: boolean | undefined
}

/** A column of a result. */
export interface Column {
  readonly name: string
  /** The family of its SQL type, in capitals: `"INTEGER"`, `"DECIMAL"`, `"TEXT"`, `"BINARY"`, `"ENUM"` and so on. */
  readonly type: string
  /** Whether it is known to be an expression, and no column of a table. */
  readonly computed?: boolean | undefined
  /** Where a nested row holds it. */
  readonly table?: string | undefined
}

/**
 * Backpressure for a streamed statement. Some rows may still arrive after `pause`, and some before `resume` returns. The
 * pool may call `pause` while it is being given a row, but not `resume`.
 */
export interface Flow {
  readonly pause: () => void
  readonly resume: () => void
  /** How many bytes of the result it has read so far. Without it, the pool estimates the size of each row. */
  readonly bytesReceived?: number | undefined
}

/** How a statement ended. */
export type Reply = Result | Failure

/** The server ran the statement. */
export interface Result {
  readonly _tag: "Result"
  /** What `statement.raw` gives: an array for rows or for several results, and anything else for no rows. */
  readonly raw: unknown
  readonly affectedRows: number
  /** A string when it is too large for a number. */
  readonly insertId: number | string
  readonly warnings: number
  readonly usedNoIndex?: boolean | undefined
  readonly effects?: Effects | undefined
  /** The GTIDs of what it committed, if the server told them. */
  readonly gtids?: ReadonlyArray<GtidRange> | undefined
}

/** What the server's trackers report. After a statement with rows, the news can come with a later reply. */
export interface Effects {
  /** A variable, the default schema or a temporary table. */
  readonly changedSession?: boolean
  readonly beganTransaction?: boolean
  /** Whether a procedure that ended the transaction did so by a rollback, where that is known. */
  readonly rolledBack?: boolean | undefined
  /** The open transaction has written. `"forGood"` is to a table that no ROLLBACK restores, such as MyISAM. */
  readonly wrote?: "undoably" | "forGood"
}

/** A command failed. */
export interface Failure {
  readonly _tag: "Failure"
  /**
   * - `"answered"`: the server answered with an error, and the link can be used.
   * - `"unsent"`: the statement did not leave the client, and the link can be used unless `onLost` was called.
   * - `"lost"`: the statement may or may not have run, and the link cannot be used.
   */
  readonly fate: "answered" | "unsent" | "lost"
  /** It is unsent only because of a statement that was sent `together` with it, and may be sent again. */
  readonly skipped?: boolean | undefined
  readonly effects?: Effects | undefined
  /** The driver's own error, without SQL text or credentials. */
  readonly cause: unknown
  /** The server's error number. A socket's errors have none. */
  readonly errno?: number | undefined
  readonly sqlState?: string | undefined
  /** The server's own text, which can quote SQL and values. */
  readonly serverMessage?: string | undefined
  /** Names the cause in the error's message, such as `ECONNREFUSED`. It holds no SQL, value or credential. */
  readonly code?: string | undefined
  /** Whose `errno` it is. */
  readonly flavor?: Flavor | undefined
  /** It came through a proxy that reports its own faults as a stopped statement. */
  readonly relayed?: boolean | undefined
  /** It will fail the same way until someone changes a setting or the statement, as with an untrusted certificate. */
  readonly lasting?: boolean | undefined
}

/** The two families of servers, which give some error numbers different meanings. */
export type Flavor = "mysql" | "mariadb"

/**
 * - `"kill"`: KILL by thread id, on a server that is proven to be the link's own. The link holds no lock.
 * - `"lock"`: KILL through a named lock that the link holds, behind a proxy that shares server connections.
 * - `"none"`: no safe way is known, or cancelling is off. An abandoned statement runs to its end.
 */
export type CancelMode = "kill" | "lock" | "none"

/** Transactions `first` to `last` of one source: a MySQL server's or group's UUID, or a MariaDB domain. */
export interface GtidRange {
  readonly source: string
  readonly first: number
  readonly last: number
}

/** How far a server has got. */
export interface Progress {
  readonly writable: boolean
  /** All that it lists as committed, or `undefined` with GTIDs off. In order of source and number. */
  readonly executed: ReadonlyArray<GtidRange> | undefined
  /**
   * The part of that whose data it is sure to hold as a replica, or `undefined` if it can show none. A restore lists
   * transactions before it has loaded them, and a MariaDB replica's own statements take the primary's numbers.
   */
  readonly proven: ReadonlyArray<GtidRange> | undefined
}

/** What a server is in its cluster at one moment. */
export interface Role extends Progress {
  /** Set for a member of Group Replication or Galera. */
  readonly group: { readonly name: string; readonly multiPrimary: boolean } | undefined
  /** The source of its own transactions, if each of them reaches a replica after all that it had before. */
  readonly source: string | undefined
}

/** Commands of a link, like `ping`. */
export interface ClusterCommands {
  readonly role: Effect.Effect<Role, Failure>
  /**
   * Waits up to `millis` until the server has committed these, and says how far it has got. With none, it waits for all
   * that its multi-primary group has committed, however long that takes.
   */
  readonly reach: (gtids: ReadonlyArray<GtidRange>, millis: number) => Effect.Effect<Progress, Failure>
}

/**
 * - `"acknowledged"`: the server accepted the KILL.
 * - `"absent"`: the link's own server no longer has its thread.
 * - `"refused"`: nothing was or will be killed. The server said no, it could not be reached, or cancelling is off.
 * - `"doubt"`: the KILL was sent and no reply came, so it may yet arrive.
 */
export type KillResult = "acknowledged" | "absent" | "refused" | "doubt"
