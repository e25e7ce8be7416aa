// What the queue's policy keeps about callers. Times are in milliseconds.
import { type Linked, LinkedQueue } from "../../runtime/linkedQueue.js"

/** Holds the parties of one deadline or fan-out, so that they go when it does. */
export interface PartyOwner {
  parties: object | undefined
}

/** A request for a connection, as the policy sees it. */
export interface Ticket {
  readonly tenant: string | undefined
  /** Shared by the statements that succeed or fail together. */
  readonly partyOwner: PartyOwner | undefined
  /** `Infinity` when no deadline can be seen. */
  readonly timeLeft: number
  /** The fiber that asked. */
  readonly fiber: object
  /** A statement was abandoned on the connection that it holds. */
  abandoned: boolean
  /** Unset unless it waits. */
  readonly queue: object | undefined
  party: Party | undefined
  queuedAt: number
}

/** One caller at one pool. Serving only some of its statements is wasted work. */
export class Party implements Linked<Party> {
  queue: LinkedQueue<Party> | undefined
  previous: Party | undefined
  next: Party | undefined
  waiting = 0
  held = 0
  served = 0
  /** The most statements that it has had waiting or running at once. */
  width = 0
  firstServedAt = 0
  releasedAt = 0
  gaveUp = false
  /** Set while it waits for or holds a connection. */
  lane: Lane | undefined
  readonly expiresAt: number
  /** Those that have left are skipped when they come to the front. */
  private tickets: Array<Ticket> | undefined
  private front = 0

  constructor(
    readonly policy: object,
    readonly tenant: string | undefined,
    public arrivedAt: number,
    readonly budget: number,
    /** The order of magnitude of its budget, if it arrived under overload. Otherwise 0. */
    readonly horizon = 0
  ) {
    this.expiresAt = arrivedAt + budget
  }

  get first(): Ticket | undefined {
    const { tickets = [] } = this
    while (this.front < tickets.length && tickets[this.front]?.queue === undefined) this.front++
    return tickets[this.front]
  }

  add(ticket: Ticket): void {
    this.waiting++
    ;(this.tickets ??= []).push(ticket)
    if (this.tickets.length < 2 * this.waiting + 64) return
    this.tickets = [...new Set(this.tickets)].filter((one) => one.queue !== undefined)
    this.front = 0
  }

  removeOne(): void {
    if (--this.waiting > 0) return
    this.tickets = undefined
    this.front = 0
  }
}

/** The parties of one tenant, one order of width and one horizon. Lanes get equal shares of the pool. */
export class Lane implements Linked<Lane> {
  queue: LinkedQueue<Lane> | undefined
  previous: Lane | undefined
  next: Lane | undefined
  /** Wide parties that have had a connection. */
  readonly begun: LinkedQueue<Party> = new LinkedQueue()
  /** Parties that have had none, with and without a deadline, oldest first. */
  readonly timed: LinkedQueue<Party> = new LinkedQueue()
  readonly untimed: LinkedQueue<Party> = new LinkedQueue()
  held = 0
  parties = 0
  /** Under overload, every other turn goes to a caller who will wait however long it takes. */
  patientTurn = false

  constructor(
    readonly tenant: string | undefined,
    readonly size: number
  ) {}

  get isEmpty(): boolean {
    return this.begun.length + this.timed.length + this.untimed.length === 0
  }
}
