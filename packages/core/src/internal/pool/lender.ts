import type { Effect } from "effect"
import type { CancelMode } from "../driver/driver.js"
import type { Server } from "../server/server.js"
import type { Stats } from "../runtime/options.js"
import type { PooledConnection, PoolWaiter } from "./pooledConnection.js"
import type { Refusal, Wishes } from "./waiter.js"

/** Where a database gets its connections: a pool, or something that chooses among pools. */
export interface Lender extends Wishes<PooledConnection> {
  readonly pooled: true
  readonly connecting: boolean
  readonly stats: Stats
  /** Those that a waiter waits for, if it waits at a pool. */
  readonly connections?: { readonly all: ReadonlySet<PooledConnection> } | undefined
  readonly server: Server
  /** Ends in `waiter.grant` or `waiter.refuse`, perhaps before it returns. */
  request(waiter: PoolWaiter): void
  withdraw(waiter: PoolWaiter): void
  release(connection: PooledConnection): void
  /** Makes a round trip to the server without waiting in the queue, and tells how its statements are cancelled. */
  readonly check: Effect.Effect<CancelMode, Refusal>
  /** Replaces every connection: the idle ones now, and the others when they come back. */
  recycle(): void
  /** A caller is told of a commit that none of these connections reported, as when the ledger settles one. */
  acknowledge?(): void
}
