// Asking for a connection under a deadline. Statements, sessions and transactions all do it the same way.
import { Exit, type Tracer } from "effect"
import type { Rejected } from "../../Errors.js"
import { toMillis } from "../runtime/budget.js"
import type { LinkedQueue } from "../runtime/linkedQueue.js"
import { interrupted } from "../deadline/branchRunner.js"
import { type Caller, expired } from "../deadline/caller.js"
import { remaining } from "../deadline/deadlineNode.js"
import * as Host from "../host/fibers.js"
import type { Party, PartyOwner } from "../pool/policy/party.js"
import type { PooledConnection, PoolWaiter } from "../pool/pooledConnection.js"
import type { Activity, CallerGroup, Refusal } from "../pool/waiter.js"
import { currentPlacement } from "../routing/placement.js"
import { hasGone } from "../server/server.js"
import type { StatementFacts } from "../sql/facts.js"
import type { Cancellation } from "./cancellation.js"
import type { Source } from "../routing/source.js"

/** A source, with what a held connection does for statements that share a round trip. */
export interface Lending extends Source {
  /** The waiter after whom the next would get its turn. */
  readonly lastInLine?: PoolWaiter | undefined
  /** Gives the one cancellation of a round trip. */
  share?(make: () => Cancellation): Cancellation
  /** Whether another statement of the round trip is being cancelled. */
  isCancelling?(): boolean
  /** A borrower has stopped gathering. */
  dispatch?(): void
}

/** The statement, session or transaction that a checkout works for. */
export interface Borrower {
  readonly activity: Activity
  readonly needsPrimary: boolean
  /** Set for a statement. */
  readonly facts?: StatementFacts
  /** The next borrower's statements may go in the same round trip, to run only if this one's succeed. */
  readonly leads?: boolean
  /** It sends its statements inside `granted`, and they can be joined to one before them. */
  readonly mayFollow?: boolean
  /** More statements may join it until the next turn of the scheduler, so a held connection is not lent before that. */
  readonly isGathering?: boolean
  /** The connection is the borrower's until it releases it. */
  granted(connection: PooledConnection): void
  refused(error: Refusal): void
  /** The source is ending while the borrower holds its connection. */
  evict(error: Rejected): void
  crowd?(): void
}

const mostRetries = 2

export class Checkout implements PoolWaiter {
  queue: LinkedQueue<PoolWaiter> | undefined
  previous: PoolWaiter | undefined
  next: PoolWaiter | undefined
  party: Party | undefined
  queuedAt = 0
  overtaken = 0
  requeued = false
  abandoned = false
  /** A daemon outlives its fan-out, and from then on each of its statements is a caller of its own. */
  readonly group: CallerGroup | undefined

  private asking = false
  private retries = 0
  private waitSpan: Tracer.Span | undefined
  private stopWaiting: (() => void) | undefined

  constructor(
    readonly source: Source,
    private caller: Caller,
    readonly schema: string | undefined,
    readonly borrower: Borrower
  ) {
    const fanout = caller.node?.fanout
    this.group = fanout?.closed === false ? fanout : undefined
  }

  get optional(): boolean {
    return this.caller.node?.optional ?? false
  }

  get fiber(): object {
    return this.caller.fiber
  }

  get tenant(): string | undefined {
    return Host.read(this.caller.fiber, currentPlacement)?.tenant ?? this.schema
  }

  get partyOwner(): PartyOwner | undefined {
    const { bound, node } = this.caller
    const owner = node?.caller ?? node?.soonest
    return bound && owner?.closed === false ? owner : undefined
  }

  get timeLeft(): number {
    const { bound, clock, node } = this.caller
    return bound && node?.soonest !== undefined ? toMillis(remaining(node, Host.nanos(clock))) : Infinity
  }

  get activity(): Activity {
    return this.borrower.activity
  }

  get needsPrimary(): boolean {
    return this.borrower.needsPrimary
  }

  get phase(): "connecting" | "queued" {
    return this.asking && this.source.connecting ? "connecting" : "queued"
  }

  start(): void {
    const node = expired(this.caller)
    if (node !== undefined) return void (this.stopWaiting = node.block(() => this.start()))
    this.asking = true
    this.stopWaiting = undefined
    this.source.request(this)
    if (this.asking && this.source.pooled) {
      this.waitSpan = this.caller.trace?.start("fanout.pool.wait", this.caller.span, {})
    }
  }

  grant(connection: PooledConnection): void {
    // An answer can free a connection after the deadline and before its timer.
    const node = expired(this.caller)
    this.stopAsking(node === undefined ? Exit.void : interrupted)
    if (node === undefined) return this.borrower.granted(connection)
    this.stopWaiting = node.block(() => this.start())
    this.source.release(connection)
  }

  refuse(error: Refusal): void {
    this.stopAsking(Exit.fail(error))
    if (error._tag === "SqlError" && hasGone(error) && this.takeRetry()) this.start()
    else this.whenLive(() => this.borrower.refused(error))
  }

  /**
   * The one rule for work that provably did not run because it missed a cluster's primary, whether at the login or at
   * the statement: it may ask again twice. By then the server's role is in doubt, so it waits for the next answer.
   */
  takeRetry(): boolean {
    return this.source.followsPrimary === true && this.retries++ < mostRetries
  }

  evict(error: Rejected): void {
    this.borrower.evict(error)
  }

  crowd(): void {
    this.borrower.crowd?.()
  }

  /** Under a passed deadline we wait to be interrupted, so that one expiry gives one error. */
  whenLive(next: () => void): void {
    this.stopWaiting = expired(this.caller)?.block(() => this.whenLive(next))
    if (this.stopWaiting === undefined) next()
  }

  /** Keeps its place for another of the borrower's callers, since the first has gone. */
  passTo(caller: Caller): void {
    this.caller = caller
    if (this.asking || this.stopWaiting === undefined) return
    this.leave()
    this.start()
  }

  /** Stops waiting, whether for the source or for a passed deadline to end. */
  leave(): void {
    this.stopWaiting?.()
    this.stopWaiting = undefined
    if (!this.asking) return
    this.stopAsking(interrupted)
    this.source.withdraw(this)
  }

  private stopAsking(exit: Exit.Exit<unknown, unknown>): void {
    this.asking = false
    this.caller.trace?.end(this.waitSpan, exit)
  }
}
