// All that the pool knows about someone who wants a connection.
import type { Effect } from "effect"
import type { Failure } from "../driver/driver.js"
import type { Rejected, SqlError } from "../../Errors.js"
import type { Linked, LinkedQueue } from "../runtime/linkedQueue.js"
import type { Ticket } from "./policy/party.js"

export type Refusal = SqlError | Rejected

/** The statements of one fan-out, which `maxWaiting` counts as one caller. */
export interface CallerGroup {
  /** How many of its waiters are in each queue. */
  waiting: Map<object, number> | undefined
}

/**
 * What the holder of a connection is doing with it.
 *
 * - `working`: the server, or a clean-up, will move it on.
 * - `resting`: it waits for its user, as a session or a paused stream does.
 * - `transaction`: it is an open transaction, and cannot end while its fiber waits.
 */
export type Activity = "working" | "resting" | "transaction"

/** A command that shows whether a connection will do, and how many milliseconds it may wait on the server. */
export interface Vetting {
  readonly command: Effect.Effect<Refusal | undefined, Failure>
  readonly wait: number
}

/** What a cluster wants for the waiters that it passes on to a pool. */
export interface Wishes<Connection> {
  /** Its waiters move with the primary, and ask again if they provably missed it. */
  readonly followsPrimary?: boolean
  /** None of its waiters may go to a server that stands in for the primary. */
  readonly needsPrimary?: boolean
  vet?(connection: Connection, waiter: Waiter<Connection>): Vetting | undefined
}

export interface Waiter<Connection> extends Linked<Waiter<Connection>>, Ticket {
  queue: LinkedQueue<Waiter<Connection>> | undefined
  /** Whom it has asked. */
  readonly source: Wishes<Connection> & { readonly pooled: boolean }
  readonly schema: string | undefined
  readonly optional: boolean
  /** False if a server that takes no writes will do. */
  readonly needsPrimary: boolean
  readonly group: CallerGroup | undefined
  readonly activity: Activity
  /** How many from behind it have been served before it. */
  overtaken: number
  /** Whether it has had a second turn, after its first connection proved dead. */
  requeued: boolean
  grant(connection: Connection): void
  refuse(error: Refusal): void
  /** The source is ending while it holds the connection. */
  evict(error: Rejected): void
  /** Others wait for the one connection that it holds. */
  crowd(): void
}
