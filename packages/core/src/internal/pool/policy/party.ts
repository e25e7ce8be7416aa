// What the queue's policy keeps about callers. Times are in milliseconds.
import { type Linked, LinkedQueue } from "../../runtime/linkedQueue.js"

/** Holds the parties of one deadline or fan-out, so that they go when it does. */
export interface PartyOwner {
  /** Most callers use one pool, and need no Map. */
  parties: Party | Map<object, Party> | undefined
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

/** A party's tickets, oldest first. Those that have left are skipped when they come to the front. */
class Tickets {
  length = 0
  private all: Array<Ticket> = []
  private front = 0

  get first(): Ticket | undefined {
    while (this.front < this.all.length && this.all[this.front]?.queue === undefined) this.front++
    return this.all[this.front]
  }

  add(ticket: Ticket): void {
    if (this.all.push(ticket) < 2 * ++this.length + 64) return
    this.all = [...new Set(this.all)].filter((one) => one.queue !== undefined)
    this.front = 0
  }
}

type Stage =
  | { readonly _tag: "New" }
  /** It has had `served` connections, the first of them at `since`. */
  | { readonly _tag: "Begun"; readonly since: number; served: number; releasedAt: number }

const isNew: Stage = { _tag: "New" }

/** One caller at one pool. Serving only some of its statements is wasted work. */
export class Party implements Linked<Party> {
  queue: LinkedQueue<Party> | undefined
  previous: Party | undefined
  next: Party | undefined
  held = 0
  /** The most statements that it has had waiting or running at once. */
  width = 0
  /** Whether it has been counted among those who gave up. */
  gaveUp = false
  /** Set while it waits for or holds a connection. */
  lane: Lane | undefined
  readonly expiresAt: number
  private stage = isNew
  private tickets: Tickets | undefined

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
    return this.tickets?.first
  }

  get waiting(): number {
    return this.tickets?.length ?? 0
  }

  get begun(): Extract<Stage, { _tag: "Begun" }> | undefined {
    return this.stage._tag === "Begun" ? this.stage : undefined
  }

  add(ticket: Ticket): void {
    ;(this.tickets ??= new Tickets()).add(ticket)
  }

  removeOne(): void {
    if (this.tickets !== undefined && --this.tickets.length === 0) this.tickets = undefined
  }

  step(event: "lent" | "released" | "startOver", now: number): void {
    const { begun } = this
    if (event === "startOver") [this.stage, this.arrivedAt] = [isNew, now]
    else if (event === "released") {
      this.held--
      if (begun !== undefined) begun.releasedAt = now
    } else {
      this.held++
      if (begun === undefined) this.stage = { _tag: "Begun", since: now, served: 1, releasedAt: now }
      else begun.served++
    }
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
