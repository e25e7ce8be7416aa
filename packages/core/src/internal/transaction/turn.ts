// The use of a held connection for one round trip, by one waiter or by several whose statements travel together.
import type * as Driver from "../driver/driver.js"
import type { PooledConnection, PoolWaiter } from "../pool/pooledConnection.js"
import { LinkedQueue } from "../runtime/linkedQueue.js"
import type { Cancellation } from "../statement/cancellation.js"
import { type Borrower, Checkout } from "../statement/checkout.js"

export const borrowerOf = (waiter: PoolWaiter): Borrower | undefined =>
  waiter instanceof Checkout ? waiter.borrower : undefined

export class Turn {
  readonly holders: Set<PoolWaiter> = new Set()
  /** Holders whose statements were skipped. They go before all who wait. */
  readonly skipped: LinkedQueue<PoolWaiter> = new LinkedQueue()
  /** One series of KILLs serves all the holders that are abandoned at once. */
  cancellation: Cancellation | undefined
  private released = 0

  constructor(public last: PoolWaiter) {
    this.holders.add(last)
  }

  admits(next: PoolWaiter, link: Driver.Link): boolean {
    const { last } = this
    const travelTogether = borrowerOf(last)?.leads === true && borrowerOf(next)?.mayFollow === true
    return travelTogether && next.schema === last.schema && link.takesMultipleStatements === true
  }

  add(next: PoolWaiter): void {
    this.holders.add((this.last = next))
  }

  start(connection: PooledConnection): void {
    if (this.holders.size === 1) this.last.grant(connection)
    else connection.link.together(() => this.holders.forEach((holder) => holder.grant(connection)))
  }

  /** In the order in which they were sent. */
  takeSkipped(): Array<PoolWaiter> {
    const { holders, skipped } = this
    const taken = skipped.length === 0 ? [] : [...holders].filter(({ queue }) => queue === skipped)
    for (const waiter of taken) skipped.remove(waiter)
    return taken
  }

  /** One holder is done. Returns whether all are. */
  release(): boolean {
    this.cancellation = undefined
    return ++this.released === this.holders.size
  }
}
