// Callers that wait for a connection while they hold the others.
import { Rejected } from "../../Errors.js"
import type { BackgroundTasks } from "../runtime/backgroundTasks.js"
import type { Connections } from "./connections.js"
import type { PoolWaiter } from "./pooledConnection.js"
import type { WaitQueue } from "./waitQueue.js"

/** How many milliseconds of standstill are worth a warning. */
export const standstill = 3000

export const selfDeadlock = (reason: "overloaded" | "invalid", message: string): Rejected =>
  new Rejected({ reason, message, detail: "selfDeadlock", retryable: reason === "overloaded" })

export class DeadlockWatch {
  /** Counts the connections that have come back. */
  releases = 0
  private watching = false

  constructor(
    private readonly background: BackgroundTasks,
    private readonly connections: Connections,
    private readonly waiters: WaitQueue
  ) {}

  /** Whether the waiter's own fiber has a transaction open on this pool. */
  isNested(waiter: PoolWaiter): boolean {
    if (waiter.optional) return false
    for (const { holder } of this.connections.all) {
      if (holder?.fiber === waiter.fiber && holder.activity === "transaction") return true
    }
    return false
  }

  /** An error if, with this nested waiter, every connection would be held by a transaction that waits for another. */
  refusal(waiter: PoolWaiter): Rejected | undefined {
    const { maxConnections } = this.background.settings
    if (this.connections.held < maxConnections) return undefined
    const waiting = new Set([waiter, ...this.waiters.nested].map(({ fiber }) => fiber))
    for (const { holder } of this.connections.all) {
      if (holder?.activity !== "transaction" || !waiting.has(holder.fiber)) return undefined
    }
    const message =
      `All ${maxConnections} connections (maxConnections) are held by transactions that each wait for one more. ` +
      "Run that statement in the transaction or after it, or run fewer such transactions at once."
    return selfDeadlock(maxConnections === 1 ? "invalid" : "overloaded", message)
  }

  /** Warns if no connection comes back for a while, and none is at work. That may also be slow code of the user's. */
  watch(): void {
    if (this.watching) return
    const { background, connections, releases } = this
    this.watching = true
    background.timer(standstill, () => {
      this.watching = false
      if (this.waiters.length === 0) return
      const atRest = [...connections.all].every(({ holder }) => holder !== undefined && holder.activity !== "working")
      if (releases !== this.releases || !atRest) return this.watch()
      background.warnOnce(
        "Callers have waited 3 seconds for a connection, while all are held by transactions, sessions or streams that " +
          "run nothing. If those wait for a second connection themselves, this is a deadlock: raise maxConnections, " +
          "or run fewer of them at once."
      )
    })
  }
}
