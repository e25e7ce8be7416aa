import type { Lender } from "../pool/lender.js"
import type { PooledConnection, PoolWaiter } from "../pool/pooledConnection.js"

/** A lender that stands before another, and leaves to it whatever it does not override. */
export abstract class Front implements Lender {
  readonly pooled = true
  protected abstract readonly inner: Lender

  get connecting(): boolean {
    return this.inner.connecting
  }

  get stats(): Lender["stats"] {
    return this.inner.stats
  }

  get connections(): Lender["connections"] {
    return this.inner.connections
  }

  get server(): Lender["server"] {
    return this.inner.server
  }

  get check(): Lender["check"] {
    return this.inner.check
  }

  recycle(): void {
    this.inner.recycle()
  }

  request(waiter: PoolWaiter): void {
    this.inner.request(waiter)
  }

  withdraw(waiter: PoolWaiter): void {
    this.inner.withdraw(waiter)
  }

  release(connection: PooledConnection): void {
    connection.home.release(connection)
  }
}
