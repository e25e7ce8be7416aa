// Reads that go to the server in one text, which it runs in order. To their source they are one borrower.
//
// A KILL stops whichever statement is running when it arrives. So none is sent while the oldest unanswered read is
// wanted, and every other wanted read is first moved off the connection. They are pure, so running twice does no harm.
import type { Rejected } from "../../../Errors.js"
import { expired } from "../../deadline/caller.js"
import type * as Driver from "../../driver/driver.js"
import * as Host from "../../host/fibers.js"
import type { PooledConnection } from "../../pool/pooledConnection.js"
import type { Refusal } from "../../pool/waiter.js"
import type { BackgroundTasks } from "../../runtime/backgroundTasks.js"
import { toMillis } from "../../runtime/budget.js"
import type { StatementFacts } from "../../sql/facts.js"
import { atOnce, Cancellation } from "../cancellation.js"
import { type Borrower, Checkout, type Lending } from "../checkout.js"
import type { Pace, Timing } from "./pace.js"
import { type Carrier, type Passenger, Seat } from "./seat.js"

/** Its message quotes the text that follows, which would be another read's values. */
const syntaxError = 1064

/** It departs once it is closed to more reads and has its connection. */
type State =
  | { readonly _tag: "Gathering"; readonly connection?: PooledConnection }
  | { readonly _tag: "Queued" | "Over" }
  | { readonly _tag: "Sent"; readonly connection: PooledConnection }

const gathering: State = { _tag: "Gathering" }
const queued: State = { _tag: "Queued" }
const over: State = { _tag: "Over" }

const isSkipped = (reply: Driver.Reply): boolean => reply._tag === "Failure" && reply.skipped === true

export class Trip implements Borrower, Carrier {
  readonly activity = "working"
  readonly needsPrimary = false
  readonly mayFollow = true
  readonly facts: StatementFacts
  seats: Array<Seat> = []
  /** The server's time for all its reads, in milliseconds. */
  expected = 0
  cancellation: Cancellation | undefined
  private state: State = gathering
  private readonly source: Lending
  private readonly background: BackgroundTasks
  private readonly checkout: Checkout
  private unanswered = 0
  private unreleased = 0
  private sentAt = 0
  /** When the last reply came, or the word that the server has begun. */
  private heardAt: number | undefined
  /** The driver tells of these before the failure that is their cause, which must be acted on first. */
  private skipped: Array<readonly [Seat, Driver.Reply]> | undefined
  private stopWatching: (() => void) | undefined

  constructor(
    { caller, source, spec }: Passenger,
    private readonly pace: Pace
  ) {
    this.source = source
    this.facts = spec.request.facts
    this.background = spec.target.background
    this.checkout = new Checkout(source, caller, spec.target.schema, this)
  }

  get phase(): "connecting" | "queued" {
    return this.checkout.phase
  }

  get isGathering(): boolean {
    return this.state._tag === "Gathering"
  }

  /** The oldest read without a reply, which is the one that the server is running. */
  private get head(): Seat | undefined {
    return this.seats.find(({ answered }) => !answered)
  }

  add(passenger: Passenger, timing: Timing | undefined, millis: number): void {
    this.seats.push((passenger.seat = new Seat(this, passenger, timing)))
    this.expected += millis
  }

  /** It takes the place in the queue that its first read would have had. */
  ask(): void {
    this.checkout.start()
  }

  /** The reads that start together have all started. */
  gathered(): void {
    const { state } = this
    if (state._tag === "Gathering" && state.connection !== undefined) return this.depart(state.connection)
    if (state._tag === "Gathering") this.state = queued
    if (!this.source.pooled) this.source.dispatch?.()
  }

  /** A held connection comes early only if another statement is in line behind it, so no more reads can join. */
  granted(connection: PooledConnection): void {
    if (this.isGathering && this.source.pooled) this.state = { _tag: "Gathering", connection }
    else this.depart(connection)
  }

  /** A server's fault holds for all. A rejection is about the one who asked. */
  refused(error: Refusal): void {
    this.state = over
    const [first] = this.seats
    // One refusal can end a fan-out, which withdraws the rest.
    for (let seat; (seat = this.seats.shift()) !== undefined;) {
      const { passenger } = seat
      if ((seat === first || error._tag === "SqlError") && !expired(passenger.caller)) passenger.refused(error)
      else seat.move()
    }
  }

  withdraw(seat: Seat): void {
    const { seats, state } = this
    const at = seats.lastIndexOf(seat)
    if (at < 0) return
    seats.splice(at, 1)
    if (state._tag === "Sent" || state._tag === "Over") return
    if (seats[0] !== undefined) return at === 0 ? this.checkout.passTo(seats[0].passenger.caller) : undefined
    this.state = over
    this.checkout.leave()
    if ("connection" in state && state.connection !== undefined) this.source.release(state.connection)
  }

  evict(error: Rejected): void {
    const { state } = this
    if (state._tag === "Gathering" && state.connection !== undefined) {
      this.refused(error)
      return this.source.release(state.connection)
    }
    for (const seat of this.seats.toReversed()) if (seat.isWanted && !seat.answered) seat.passenger.evict(error)
    this.stop()
    this.cancellation?.hurry()
  }

  private depart(connection: PooledConnection): void {
    const { link } = connection
    const all = this.seats
    const live = all.filter(({ passenger }) => expired(passenger.caller) === undefined)
    const seats = (this.seats = link.sharesRoundTrips === true ? live : live.slice(0, 1))
    const [first] = seats
    this.state = { _tag: "Sent", connection }
    this.unanswered = seats.length
    this.unreleased = seats.length + 1
    this.sentAt = this.background.now()
    const sendAll = () => seats.forEach(({ passenger }) => passenger.granted(connection))
    if (seats.length > 1 && this.source.pooled) {
      this.watch(false)
      link.together(sendAll, undefined, () => this.watch(true))
    } else if (seats.length > 1) link.together(sendAll)
    else if (this.expected === Infinity && first?.timing?.wantsTiming === true && link.sharesRoundTrips === true) {
      link.together(sendAll, () => (this.heardAt = this.background.now()))
    } else sendAll()
    if (seats.length < all.length) this.move(all.filter((seat) => !seats.includes(seat)))
    this.release()
  }

  /**
   * If the round trip stalls, those behind the slow read go to connections of their own. Once the driver has been held
   * up, the slow one may be any of them, so all go.
   */
  private watch(isHeldUp: boolean): void {
    const { background, pace, seats } = this
    if (this.cancellation !== undefined) return
    let soonest: bigint | undefined
    for (const { passenger } of seats) {
      const at = passenger.caller.node?.soonest?.at
      if (at !== undefined && (soonest === undefined || at < soonest)) soonest = at
    }
    const timeLeft = soonest === undefined ? Infinity : toMillis(soonest - Host.nanos(background.clock))
    const stalled = () => {
      const { head } = this
      head?.timing?.stalled()
      this.move(seats.filter((seat) => !seat.answered && (isHeldUp || seat !== head)))
      if (isHeldUp) this.reviewSoon()
    }
    const patience = pace.patience(this.expected + (isHeldUp ? pace.roundTrip : 0), timeLeft)
    this.stopWatching?.()
    // After a pause of this process the timer rings first, though the replies have come.
    this.stopWatching = background.timer(patience, () => background.soon(stalled))
  }

  hear(seat: Seat, reply: Driver.Reply): void {
    if (reply._tag === "Result") this.learn(seat)
    else if (reply.fate === "lost") this.stop(true)
    if (isSkipped(reply)) (this.skipped ??= []).push([seat, reply])
    else this.hand(seat, reply)
    const { skipped } = this
    if (skipped?.length === this.unanswered) {
      const isExplained = this.cancellation !== undefined || (reply._tag === "Failure" && !isSkipped(reply))
      if (!isExplained) skipped[0]?.[0].timing?.didNotFit()
      this.move(skipped.map(([one]) => one))
      for (const [one, word] of skipped) this.hand(one, word)
    } else if (this.unanswered > 0 && this.head?.isWanted === false) this.reviewSoon()
  }

  private hand(seat: Seat, reply: Driver.Reply): void {
    const { cancellation, state } = this
    const { passenger } = seat
    if (state._tag !== "Sent") return
    seat.answered = true
    if (--this.unanswered === 0) this.stopWatching?.()
    if (reply._tag === "Failure" && reply.errno === syntaxError && this.seats.length > 1) seat.move()
    // Even a reply that nobody wants can tell that the transaction has ended.
    if (!seat.isMoved) passenger.receive(state.connection, reply)
    else if (!isSkipped(reply))
      this.source.enclosure?.observe(passenger.spec.request, reply, state.connection, undefined)
    if (cancellation !== undefined) cancellation.receive(reply)
    else seat.end()
  }

  private learn({ timing }: Seat): void {
    const { heardAt, pace, sentAt } = this
    if (timing === undefined) return
    const now = (this.heardAt = this.background.now())
    // A clock that stands still, as TestClock does, has measured nothing, and would not end a stall either.
    if (now === sentAt || this.cancellation !== undefined) return
    if (this.seats.length > 1)
      return heardAt === undefined ? pace.sawRoundTrip(now - sentAt, false) : timing.ranBehind(now - heardAt)
    if (heardAt !== undefined) pace.sawRoundTrip(heardAt - sentAt, true)
    timing.ranAlone(now - sentAt, heardAt === undefined ? undefined : now - heardAt, pace.roundTrip)
  }

  deserted(): void {
    const isWanted = this.skipped !== undefined || this.seats.some((seat) => seat.isWanted && !seat.answered)
    if (isWanted) this.reviewSoon()
    else this.stop()
  }

  /** Not at once: the others are often about to be abandoned too, or answered. */
  private reviewSoon(): void {
    if (this.cancellation === undefined) this.background.soon(() => this.head?.isWanted === false && this.stop())
  }

  /** Cleans up all that is unanswered. If the link was lost, only the read that was running is told so. */
  private stop(isLost = false): void {
    const { background, head, source, state } = this
    if (state._tag !== "Sent" || head === undefined || this.cancellation !== undefined) return
    const policy = isLost ? atOnce : background.settings.cleanup
    const patient = source.patient === true && policy._tag !== "close"
    const make = () => new Cancellation(background, head.passenger.caller, state.connection, policy, patient)
    const cancellation = source.share?.(make) ?? make()
    const unanswered = this.seats.filter(({ answered }) => !answered)
    this.cancellation = cancellation
    this.stopWatching?.()
    for (const seat of unanswered) cancellation.join(() => seat.end())
    this.move(unanswered.slice(1))
  }

  /** On a held connection each goes to the front of the line, so the last goes first. */
  private move(seats: ReadonlyArray<Seat>): void {
    for (const seat of this.source.pooled ? seats : seats.toReversed()) seat.move()
  }

  release(): void {
    if (--this.unreleased === 0 && this.state._tag === "Sent") this.source.release(this.state.connection)
  }
}
