// All that the pool knows about someone who wants a connection.
import type { Rejected, SqlError } from "../../Errors.js"
import type { Linked } from "./linkedQueue.js"

export type Refusal = SqlError | Rejected

/** The statements of one fan-out, which the pool counts as one caller. */
export interface CallerGroup {
  /** How many of its waiters are in each queue. */
  waiting: Map<object, number> | undefined
}

export interface Waiter<Connection> extends Linked<Waiter<Connection>> {
  readonly schema: string | undefined
  readonly optional: boolean
  readonly group: CallerGroup | undefined
  queuedAt: bigint
  /** How many from behind it have been served before it. */
  overtaken: number
  /** Whether it has had a second turn, after its first connection proved dead. */
  requeued: boolean
  grant(connection: Connection): void
  refuse(error: Refusal): void
  /** The source is ending while it holds the connection. */
  evict(error: Rejected): void
}
