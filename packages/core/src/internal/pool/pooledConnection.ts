import type * as Driver from "../../Driver.js"
import { least } from "../deadline/budget.js"
import type { Waiter } from "./waiter.js"

export type PoolWaiter = Waiter<PooledConnection>

/** About as many as the driver's cache of statements and the server's cache of tables hold for one connection. */
const rememberedSchemas = 256

/** A link, with what the pool knows about it. */
export class PooledConnection {
  readonly link: Driver.Link
  closed = false
  /** A held session may have left anything behind. */
  dirty = false
  schema: string | undefined
  /** The schemas that it has been in, the latest last. */
  readonly visited = new Set<string | undefined>()
  holder: PoolWaiter | undefined
  /** When it was last known to be alive, and when it was last given back. */
  checkedAt = 0n
  idleSince = 0n
  /** Its own limits, a little short of the pool's, so that connections do not all go at once. */
  idleLimit: bigint | undefined
  retireAt: bigint | undefined

  constructor(driver: Driver.Driver, onLost: (slot: PooledConnection) => void) {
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

  /** When it should go, if it stays idle. */
  get expiresAt(): bigint | undefined {
    return least(this.retireAt, this.idleLimit === undefined ? undefined : this.idleSince + this.idleLimit)
  }
}
