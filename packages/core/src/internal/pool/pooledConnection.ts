import type * as Driver from "../driver/driver.js"
import type { Server } from "../server/server.js"
import type { Waiter } from "./waiter.js"

export type PoolWaiter = Waiter<PooledConnection>

/**
 * `Opening > Idle <> Lent`, with `Pinging`, `Switching` and `Resetting` on the way, and from any state to `Dropped`.
 * It is `Switching` while its schema is changed or its server is vetted for one waiter.
 */
export type ConnectionState = "Opening" | "Idle" | "Pinging" | "Switching" | "Lent" | "Resetting" | "Dropped"

/** What the holder of a connection may tell its pool. */
export interface Home {
  readonly connections: { readonly all: ReadonlySet<PooledConnection> }
  readonly server: Server
  release(connection: PooledConnection): void
  /** The server has said that it takes no writes. */
  demoted(connection: PooledConnection): void
}

/** About as many as the driver's cache of statements and the server's cache of tables hold for one connection. */
export const rememberedSchemas = 256

/** A link, with what the pool knows about it. Times are those of `BackgroundTasks.now`. */
export class PooledConnection {
  readonly link: Driver.Link
  /** Only `Connections.move` changes it. */
  state: ConnectionState = "Opening"
  /** The link can close in any state. The connection counts against the limit until it is dropped. */
  closed = false
  /** It is closed, and a clean-up has seen to its thread. */
  isKilled = false
  /** Only a `current` one is lent again. A `deposed` one was closed because its server is no longer the primary. */
  tenure: "current" | "retired" | "deposed" = "current"
  /** Its holder may have left session state behind, so it must be reset. */
  dirty = false
  schema: string | undefined
  /** The schemas that it has been in, the latest last. */
  readonly visited: Set<string | undefined> = new Set()
  holder: PoolWaiter | undefined
  /** When it was last known to be alive, and when it was last given back. */
  checkedAt = 0
  idleSince = 0
  /** Its own limits, a little short of the pool's, so that connections do not all go at once. */
  idleLimit = Infinity
  retireAt = Infinity

  constructor(
    driver: Driver.Driver,
    readonly home: Home,
    readonly openedAt: number,
    onLost: (connection: PooledConnection) => void
  ) {
    this.link = driver.open(() => {
      this.close()
      onLost(this)
    })
  }

  enter(schema: string | undefined): void {
    const { visited } = this
    this.schema = schema
    visited.delete(schema)
    visited.add(schema)
    if (visited.size > rememberedSchemas) visited.delete(visited.values().next().value)
  }

  close(): void {
    if (this.closed) return
    this.closed = true
    this.link.close()
  }

  retire(): void {
    if (this.tenure === "current") this.tenure = "retired"
  }

  /** When it should go, if it stays idle. */
  get expiresAt(): number {
    return Math.min(this.retireAt, this.idleSince + this.idleLimit)
  }
}
