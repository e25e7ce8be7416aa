import type { KillResult } from "../../internal/driver/driver.js"

/** What every entry of the log has. */
export interface Entry {
  /** Its index in the log, which orders the entries of one instant. */
  readonly id: number
  /** When the client sent it, in the Clock's milliseconds. */
  readonly at: number
  /** The `id` of its connection, or 0 if the server never accepted one. */
  readonly connection: number
}

/** A statement that left the client. */
export interface Statement extends Entry {
  readonly _tag: "Statement"
  readonly sql: string
  readonly params: ReadonlyArray<unknown>
  readonly prepared: boolean
  /** Set on statements that were sent together: the `id` of the first. */
  readonly roundTrip?: number
  /** Set on a statement that the ledger sent for itself. It is not set on a COMMIT that carries a ledger row. */
  readonly ledger?: true
  /** The connection's default schema. */
  readonly schema: string | undefined
  /** A number that the statements of one transaction share, from BEGIN to COMMIT. */
  readonly transaction: number | undefined
  /** The level that `SET TRANSACTION ISOLATION LEVEL` gave its transaction. */
  readonly isolation: string | undefined
  readonly receivedAt: number | undefined
  readonly endedAt: number | undefined
  /** `"sent"` has not arrived yet. `"dropped"` was ended by the loss of its link or its server.
   * `"skipped"` did not run, since one before it in its round trip failed. */
  readonly status: "sent" | "running" | "completed" | "failed" | "killed" | "dropped" | "skipped"
  /** The error that it ended with. */
  readonly errno: number | undefined
  /** What became of a write. `"pending"` waits for its transaction. It is `"no"` for all but the caller's writes. */
  readonly applied: "no" | "pending" | "partly" | "yes"
}

/** A KILL that left the client. */
export interface Kill extends Entry {
  readonly _tag: "Kill"
  readonly target: "query" | "connection"
  /** The `id` of the statement last sent on the connection before this KILL. */
  readonly aimedAt: number | undefined
  /** The `id` of the statement that it struck. An early, idle, lost or refused KILL strikes none. */
  readonly hit: number | undefined
  readonly receivedAt: number | undefined
  readonly answeredAt: number | undefined
  /** What its sender was told, once it was. */
  readonly result: KillResult | undefined
}

/** Anything else that a client did with a connection. */
export interface Command extends Entry {
  readonly _tag: "Command"
  readonly command: "connect" | "ping" | "reset" | "use" | "close"
  /** The schema that `"use"` asked for. */
  readonly schema: string | undefined
}

/** A use of a connection that the driver's contract forbids. */
export interface Breach extends Entry {
  readonly _tag: "Breach"
  /**
   * - `"busy"`: a command was sent before the last one was answered.
   * - `"unacknowledgedKill"`: a command was sent while a KILL could still hit it.
   * - `"unconnected"`: a command was sent before `connect`.
   */
  readonly breach: "busy" | "unacknowledgedKill" | "unconnected"
  /** The statement's SQL, or the command's name. */
  readonly sent: string
}

/** An entry of the server's log. */
export type Event = Statement | Kill | Command | Breach

/** A connection whose socket is open at the server. */
export interface Connection {
  /** Counts from 1, and is never used again. */
  readonly id: number
  /** The same as `id` until a restart, when thread ids start over. */
  readonly threadId: number
  readonly openedAt: number
  readonly schema: string | undefined
  readonly inTransaction: boolean
  readonly autocommit: boolean
  /** What scripts have put in its session since its last reset. */
  readonly session: ReadonlyMap<string, unknown>
}

export type Live<A> = { -readonly [K in keyof A]: A[K] }
