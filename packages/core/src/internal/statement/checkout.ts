// Asking for a connection under a deadline. Statements, sessions and transactions all do it the same way.
import { Exit, FiberId, type Tracer } from "effect"
import type { Rejected } from "../../Errors.js"
import { type Caller, expired } from "../deadline/caller.js"
import type { LinkedQueue } from "../pool/linkedQueue.js"
import type { PooledConnection, PoolWaiter } from "../pool/pooledConnection.js"
import type { CallerGroup, Refusal } from "../pool/waiter.js"
import type { Savepoint } from "../transaction/savepoint.js"

/** The pool, or one held connection on which waiters take turns. */
export interface Source {
  readonly pooled: boolean
  readonly connecting: boolean
  /** The transaction that its statements are part of. */
  readonly level: Savepoint | undefined
  /** Ends in `waiter.grant` or `waiter.refuse`, perhaps before it returns. */
  request(waiter: PoolWaiter): void
  withdraw(waiter: PoolWaiter): void
  release(connection: PooledConnection): void
}

/** The statement, session or transaction that a checkout works for. */
export interface Borrower {
  /** The connection is the borrower's until it releases it. */
  granted(connection: PooledConnection): void
  refused(error: Refusal): void
  /** The source is ending while the borrower holds its connection. */
  evict(error: Rejected): void
}

export const interrupted: Exit.Exit<never> = Exit.interrupt(FiberId.none)

export class Checkout implements PoolWaiter {
  queue: LinkedQueue<PoolWaiter> | undefined
  previous: PoolWaiter | undefined
  next: PoolWaiter | undefined
  queuedAt = 0n
  overtaken = 0
  requeued = false

  private asking = false
  private waitSpan: Tracer.Span | undefined
  private stopWaiting: (() => void) | undefined

  constructor(
    private readonly source: Source,
    private readonly caller: Caller,
    readonly schema: string | undefined,
    private readonly borrower: Borrower
  ) {}

  get optional(): boolean {
    return this.caller.node?.optional ?? false
  }

  get group(): CallerGroup | undefined {
    return this.caller.node?.fanout
  }

  get phase(): "connecting" | "queued" {
    return this.asking && this.source.connecting ? "connecting" : "queued"
  }

  start(): void {
    if (this.blocks(() => this.start())) return
    this.asking = true
    this.source.request(this)
    if (this.asking && this.source.pooled) {
      this.waitSpan = this.caller.trace?.start("fanout.pool.wait", this.caller.span, {})
    }
  }

  grant(connection: PooledConnection): void {
    // An answer can free a connection after the deadline and before its timer.
    if (this.blocks(() => this.start())) {
      this.stopAsking(interrupted)
      this.source.release(connection)
    } else {
      this.stopAsking(Exit.void)
      this.borrower.granted(connection)
    }
  }

  refuse(error: Refusal): void {
    this.stopAsking(Exit.fail(error))
    this.whenLive(() => this.borrower.refused(error))
  }

  evict(error: Rejected): void {
    this.borrower.evict(error)
  }

  /** Under a passed deadline we wait to be interrupted, so that one expiry gives one error. */
  whenLive(next: () => void): void {
    if (!this.blocks(() => this.whenLive(next))) next()
  }

  /** Stops waiting, whether for the source or for a passed deadline to end. */
  leave(): void {
    this.stopWaiting?.()
    this.stopWaiting = undefined
    if (!this.asking) return
    this.stopAsking(interrupted)
    this.source.withdraw(this)
  }

  private blocks(wake: () => void): boolean {
    this.stopWaiting = expired(this.caller)?.block(wake)
    return this.stopWaiting !== undefined
  }

  private stopAsking(exit: Exit.Exit<unknown, unknown>): void {
    this.asking = false
    this.caller.trace?.end(this.waitSpan, exit)
  }
}
