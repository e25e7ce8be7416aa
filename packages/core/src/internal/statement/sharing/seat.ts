// One read's place in a round trip that it may share.
import type { Rejected } from "../../../Errors.js"
import type { Caller } from "../../deadline/caller.js"
import type * as Driver from "../../driver/driver.js"
import type { PooledConnection } from "../../pool/pooledConnection.js"
import type { Refusal } from "../../pool/waiter.js"
import type { Cancellation } from "../cancellation.js"
import type { Lending } from "../checkout.js"
import type { Spec } from "../spec.js"
import type { Timing } from "./pace.js"

/** A read, as its trip sees it. */
export interface Passenger {
  readonly spec: Spec
  readonly source: Lending
  readonly caller: Caller
  seat: Seat | undefined
  /** It sends its statement, whose reply goes to `seat.hear`. */
  granted(connection: PooledConnection): void
  receive(connection: PooledConnection, reply: Driver.Reply): void
  refused(error: Refusal): void
  evict(error: Rejected): void
  /** It gives up its seat, and asks its source for a connection or a turn of its own. */
  goAlone(): void
}

export interface Carrier {
  readonly phase: "connecting" | "queued"
  readonly cancellation: Cancellation | undefined
  withdraw(seat: Seat): void
  hear(seat: Seat, reply: Driver.Reply): void
  /** A read that was sent has been abandoned. */
  deserted(): void
  /** A seat has no more use for the connection. */
  release(): void
}

/**
 * - `Abandoned`: its caller has gone, and `ended` tells its statement that the clean-up is over.
 * - `Moved`: its read has gone elsewhere, so nobody wants the reply that comes here.
 */
type State = { readonly _tag: "Wanted" | "Moved" } | { readonly _tag: "Abandoned"; readonly ended: () => void }

const wanted: State = { _tag: "Wanted" }

/** To its read it stands in for a `Cancellation`, since only the trip knows when a KILL is safe. */
export class Seat {
  answered = false
  private state: State = wanted

  constructor(
    readonly trip: Carrier,
    readonly passenger: Passenger,
    readonly timing: Timing | undefined
  ) {}

  get isWanted(): boolean {
    return this.state._tag === "Wanted"
  }

  get isMoved(): boolean {
    return this.state._tag === "Moved"
  }

  get tainted(): boolean {
    return this.trip.cancellation?.tainted === true
  }

  get span(): Cancellation["span"] {
    return this.trip.cancellation?.span
  }

  readonly hear = (reply: Driver.Reply): void => this.trip.hear(this, reply)

  join(ended: () => void): void {
    this.state = { _tag: "Abandoned", ended }
    this.trip.deserted()
  }

  move(): void {
    if (!this.isWanted) return
    this.state = { _tag: "Moved" }
    this.passenger.goAlone()
  }

  /** Nothing more will come for it. A read that was wanted has released the connection by itself. */
  end(): void {
    if (this.state._tag === "Abandoned") this.state.ended()
    else if (this.isMoved) this.trip.release()
  }
}
