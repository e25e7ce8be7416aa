// The public types of a pool. Database.ts exports them.
import type { Duration } from "effect"
import type { Cleanup } from "../../Cleanup.js"

/** The pool at one moment. `open` is `idle + inUse`. */
export interface Stats {
  readonly maxConnections: number
  readonly open: number
  readonly connecting: number
  readonly idle: number
  /** Held by a caller, or still being cleaned. */
  readonly inUse: number
  /** Statements, sessions and transactions that wait for a connection. */
  readonly waiting: number
}

/** Where the ledger is, and how long it remembers. */
export interface LedgerOptions {
  /** A name in the current schema, or `"schema.name"`. Default `"fanout_ledger"`. */
  readonly table?: string | undefined
  /** How long a transaction can be resolved, and a key of `db.once` is remembered. Default 7 days. */
  readonly keep?: Duration.DurationInput | undefined
}

/** The limits of a pool, and how names are written. */
export interface Options {
  /** Labels its metrics, logs and timeline events. Default `"default"`. */
  readonly name?: string | undefined
  /** Default 10. Connections that send KILL come on top. */
  readonly maxConnections?: number | undefined
  /** How many connections are opened at the start, in the background, and kept open. Default 0. */
  readonly minConnections?: number | undefined
  /** How many connections optional work may hold at once. Default half of `maxConnections`, and at least 1. */
  readonly maxOptional?: number | undefined
  /**
   * How many callers may wait for a connection before `Rejected("overloaded")`. A fan-out is one, and optional work
   * takes no place from required work. Default 10,000.
   */
  readonly maxWaiting?: number | undefined
  /** Fails a waiting caller with `Rejected("overloaded")` once it can no longer make its deadline. Default `false`. */
  readonly rejectWhenOverloaded?: boolean | undefined
  /** How many rows one statement may buffer. Streams have no cap. Default none. */
  readonly maxRows?: number | undefined
  /** Default 10 seconds. */
  readonly connectTimeout?: Duration.DurationInput | undefined
  /** An unused connection is closed after 90 to 100% of this. Default 1 minute. */
  readonly idleTimeout?: Duration.DurationInput | undefined
  /** A connection is not lent again after 90 to 100% of this. Default 30 minutes. */
  readonly maxLifetime?: Duration.DurationInput | undefined
  /** The policy of statements that name none. Default `Cleanup.cancel()`. */
  readonly cleanup?: Cleanup | undefined
  /** Bounds a clean-up that has no budget of its own, a ROLLBACK, a reset, a ping and the shutdown. Default 1 second. */
  readonly cleanupBudget?: Duration.DurationInput | undefined
  /** How long work that has begun may go on when the scope closes, before it is cancelled. Default 0. */
  readonly shutdownGrace?: Duration.DurationInput | undefined
  /** Logs one line for a statement that takes longer, its wait for a connection included. Default none. */
  readonly slowStatement?: Duration.DurationInput | undefined
  /** Records each transaction that writes, so that a lost COMMIT is resolved. `db.once` needs it. Default `false`. */
  readonly ledger?: boolean | LedgerOptions | undefined
  readonly transformResultNames?: ((name: string) => string) | undefined
  readonly transformQueryNames?: ((name: string) => string) | undefined
  readonly spanAttributes?: Record<string, unknown> | undefined
}
