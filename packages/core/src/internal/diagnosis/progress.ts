// Where the time of one piece of work goes, and why it had not finished when a deadline passed.
//
// Work that finishes in time only notes the clock here. All else begins with `report`.
import { Deferred, Duration, Effect, FiberId, type Tracer } from "effect"
import type { Diagnosis, Holder } from "../../Diagnosis.js"
import type { Work } from "../../Errors.js"
import type * as Driver from "../driver/driver.js"
import type { PooledConnection } from "../pool/pooledConnection.js"
import { masked } from "../sql/masked.js"
import { behind, notRunning, queueOf, silent, withOwnBlocker } from "./causes.js"
import { type Holding, holdings, type Unanswered } from "./holders.js"
import { nameOf, type Place, recorderOf } from "./recorder.js"

/** Times are those of the place's `BackgroundTasks.now`. */
type State =
  | { readonly _tag: "Waiting" }
  | { readonly _tag: "Running"; readonly connection: PooledConnection; readonly sentAt: number }
  | {
      readonly _tag: "Ended"
      readonly thread: number | undefined
      readonly startedAt: number
      readonly endedAt: number
    }

type Report = Pick<Work, "statement" | "database" | "connection" | "time" | "diagnosis">

const waiting: State = { _tag: "Waiting" }

/** Whether the server was seen to be busy on the connection. */
const isBusy = (seen: Diagnosis): boolean =>
  seen._tag !== "Unknown" || seen.reason === "grant" || seen.reason === "otherWait"

export class Progress implements Unanswered {
  turnAt = -Infinity
  /** The rows that a stream has given. */
  streamed = 0
  /** The span of its clean-up, which is told the diagnosis. */
  cleanupSpan: Tracer.Span | undefined
  private state: State = waiting
  private readonly askedAt: number
  private connecting = 0
  /** Set while it is among the unanswered. */
  private holding: Holding | undefined
  private diagnosis: Effect.Effect<Diagnosis> | undefined
  /** Set while the server is being asked. */
  private asked: Deferred.Deferred<Diagnosis> | undefined
  /** What was seen of a shared round trip, which counts once the connection has had more than these `replies`. */
  private unproven: { readonly diagnosis: Diagnosis; readonly replies: number } | undefined

  constructor(
    private readonly place: Place,
    /** Unset while a transaction or a session waits for its connection. */
    readonly sql: string | undefined,
    readonly isBegin = false
  ) {
    this.askedAt = place.background.now()
  }

  /** The pool has lent a connection for it, or for several statements that are sent together. */
  lent(connection: PooledConnection, kind: Holder["kind"], span: Tracer.AnySpan | undefined): void {
    const before = holdings.get(connection)
    const since = this.place.background.now()
    const firstLentAt = before?.firstLentAt ?? since
    this.connecting = Math.max(0, firstLentAt - Math.max(this.askedAt, connection.openedAt))
    if (before !== undefined && before.unanswered.length > 0) return
    holdings.set(connection, { kind, since, firstLentAt, span, unanswered: [], lastSql: undefined, replies: 0 })
  }

  sent(connection: PooledConnection): void {
    const holding = (this.holding = holdings.get(connection))
    this.become({ _tag: "Running", connection, sentAt: this.place.background.now() })
    if (holding === undefined) return
    holding.unanswered.push(this)
    holding.lastSql = this.sql
  }

  /** Its reply has come, or without one, we have stopped waiting for it. */
  ended(reply?: Driver.Reply): void {
    const { askedAt, place, sql, state } = this
    if (state._tag === "Ended") return
    const endedAt = place.background.now()
    const thread = state._tag === "Running" ? state.connection.link.id : undefined
    const startedAt = this.startedAt(endedAt)
    this.become({ _tag: "Ended", thread, startedAt, endedAt })
    // A statement runs on after its link has closed, so the look still has its chance.
    if (reply !== undefined && (reply._tag === "Result" || reply.fate !== "lost")) {
      if (this.holding !== undefined) this.holding.replies++
      this.leave(notRunning)
    }
    const recorder = recorderOf(place.background)
    if (state._tag === "Running") recorder.measure(place, state.connection.link, reply, endedAt - state.sentAt)
    if (sql === undefined || endedAt - askedAt <= place.background.settings.slowStatement) return
    recorder.logSlow({
      place,
      sql,
      reply,
      streamed: this.streamed,
      waited: startedAt - askedAt,
      ran: endedAt - startedAt
    })
  }

  /** It was not run, and asks for another connection. */
  requeued(): void {
    this.leave(notRunning)
    this.become(waiting)
  }

  /** Its clean-up has ended, so a look that is still out is of no use. */
  finished(): void {
    this.ended()
    this.leave(silent)
  }

  /** A deadline has passed. `turnOn` is set if it waits for its turn on a connection, and not for the pool. */
  report(mayLockRows: boolean, turnOn?: PooledConnection): Report {
    const { place, sql, state } = this
    const now = place.background.now()
    const queue = state._tag === "Waiting" && !turnOn ? queueOf(place.pool.connections?.all, now) : undefined
    const startedAt = this.startedAt(now)
    const connecting = queue ? now - Math.max(this.askedAt, queue.openingSince ?? now) : this.connecting
    if (state._tag === "Running") this.diagnosis ??= this.look(state.connection, mayLockRows, now)
    else if (queue !== undefined) this.diagnosis ??= this.known(queue.diagnosis)
    else if (state._tag === "Waiting" && turnOn) this.diagnosis ??= this.known(behind(turnOn, now))
    return {
      statement: sql === undefined ? undefined : masked(sql),
      database: nameOf(place),
      connection:
        state._tag === "Running" ? state.connection.link.id : state._tag === "Ended" ? state.thread : undefined,
      time: {
        connecting: Duration.millis(connecting),
        queueing: Duration.millis(startedAt - this.askedAt - connecting),
        running: Duration.millis((state._tag === "Ended" ? state.endedAt : now) - startedAt)
      },
      diagnosis: this.diagnosis ?? Effect.succeed(notRunning)
    }
  }

  /** Work in a finalizer goes on after a deadline, and a later one must not be given the cause of an earlier state. */
  private become(state: State): void {
    this.state = state
    this.diagnosis = undefined
  }

  /** In a shared round trip, a statement waits until those before it have been answered. */
  private startedAt(now: number): number {
    const { holding, state } = this
    if (state._tag !== "Running") return state._tag === "Ended" ? state.startedAt : now
    const first = holding?.unanswered.find((one) => one === this || !one.isBegin) ?? this
    return first === this ? Math.max(state.sentAt, this.turnAt) : now
  }

  private known(diagnosis: Diagnosis): Effect.Effect<Diagnosis> {
    this.place.background.metrics.diagnoses(diagnosis._tag)(1)
    // Statements that share a connection share their clean-up, and the one in front has the cause.
    if (diagnosis._tag !== "PoolBusy") this.cleanupSpan?.attribute("fanout.diagnosis", diagnosis._tag)
    return Effect.succeed(diagnosis)
  }

  /** The callers come back first. The clean-up is queued behind this, so the look goes out before the KILL. */
  private look(connection: PooledConnection, mayLockRows: boolean, now: number): Effect.Effect<Diagnosis> {
    const asked = (this.asked = Deferred.unsafeMake<Diagnosis>(FiberId.none))
    this.place.background.soon(() => {
      if (this.asked === undefined) return
      const { link } = connection
      link.look(mayLockRows || link.inTransaction || !link.autocommit, (seen) => {
        if (this.asked === undefined) return
        const { holding } = this
        if (!isBusy(seen) || holding === undefined) return this.conclude(seen)
        const own = seen._tag === "RowLock" ? withOwnBlocker(seen, connection, now) : seen
        const diagnosis = holding.unanswered[0] === this ? own : behind(connection, now)
        // If replies are being lost, the server may be at any of the statements.
        if (holding.unanswered.length > 1) this.unproven = { diagnosis, replies: holding.replies }
        else this.conclude(diagnosis)
      })
    })
    return Deferred.await(asked)
  }

  private leave(unlessKnown: Diagnosis): void {
    const { holding, unproven } = this
    const unanswered = holding?.unanswered
    this.holding = this.unproven = undefined
    const next = unanswered?.[0] === this && !this.isBegin ? unanswered[1] : undefined
    if (next !== undefined) next.turnAt = this.place.background.now()
    unanswered?.splice(unanswered.indexOf(this), 1)
    this.conclude(unproven && holding && holding.replies > unproven.replies ? unproven.diagnosis : unlessKnown)
  }

  private conclude(diagnosis: Diagnosis): void {
    const { asked } = this
    this.asked = undefined
    if (asked !== undefined) Deferred.unsafeDone(asked, this.known(diagnosis))
  }
}
