import type { Driver } from "@effect-fanout/core/internal"
import { Deferred, type Duration, Effect, Iterable } from "effect"
import { lost } from "../wire/failure.js"
import { hasRestarted, type Route, type Server } from "../wire/peer.js"
import type { Transcript, Wire } from "../wire/wire.js"

/** The thread of one link. */
export interface Victim {
  readonly server: Server
  /** Who it logged in as. Without a grant, a user can kill only its own threads. */
  readonly user: string
  readonly thread: string
  /** The named lock that it holds, if its number does not prove which thread it is. */
  readonly lock: string | undefined
}

export type Target = "query" | "connection"

/**
 * - `"unsupported"`: the host does not take such a KILL, whichever thread it names.
 * - `"unsent"`: the kill connection was given up first, so another can be tried.
 */
export type Outcome = Driver.KillResult | "unsupported" | "unsent"

interface Order {
  readonly victim: Victim
  readonly target: Target
  readonly patient: boolean
  readonly resume: (outcome: Effect.Effect<Outcome>) => void
}

export interface Owner {
  readonly route: Route
  readonly timeout: Duration.Duration
  readonly fork: (work: Effect.Effect<void>) => void
}

const batchSize = 128
const noSuchThread = 1094
/** A syntax error, a proxy's general error, a command that is not allowed, a missing privilege, a missing feature. */
const unsupported: ReadonlySet<number | undefined> = new Set([1064, 1105, 1148, 1227, 1235])

/**
 * MariaDB stalls a KILL of a thread in SLEEP for 2 seconds if the victim before it still holds the mutex that all
 * sleepers share. A short SLEEP of our own waits for that mutex. It adds 0, and other servers skip the comment.
 */
const pace = " /*M! + SLEEP(0.0002) */"

/** By a lock, the server looks the thread up and kills it in one statement. A free lock gives error 1094. */
const killSql = ({ target, victim: { lock, thread } }: Order, flavor: Driver.Flavor | undefined) =>
  lock === undefined
    ? `KILL ${target.toUpperCase()} ${thread}${flavor === "mariadb" ? pace : ""}`
    : `KILL ${target.toUpperCase()} IS_USED_LOCK(IF(0${pace}, NULL, '${lock}'))`

const silent = () => lost("ETIMEDOUT", "The kill connection did not answer.")

/**
 * A connection that sends KILLs to one run of one server. While it lives that server has not restarted, so a thread id
 * that the same run gave to a link still means that link. KILLs that arrive while it is busy share its next round trip.
 */
export class KillConnection {
  private readonly queued = new Set<Order>()
  private readonly sent = new Set<Order>()
  /** `Overdue`: it stays open only for the reply that a patient KILL waits for. */
  private state: "Idle" | "Busy" | "Overdue" = "Idle"
  /** The milliseconds of its quickest ping, once it has had one. */
  roundTrip: number | undefined
  /** Set while a look has the wire. KILLs wait until it is `over`, and once it is late a new connection is wanted. */
  look: { readonly over: Deferred.Deferred<void>; isLate: boolean } | undefined

  constructor(
    readonly wire: Wire,
    readonly server: Server,
    private readonly owner: Owner
  ) {}

  get isUsable(): boolean {
    return this.wire.failure === undefined && this.state !== "Overdue" && this.look?.isLate !== true
  }

  /** No KILL would end up behind a look. One of a batch could, since it is sent again after an error. */
  get isFree(): boolean {
    return this.look === undefined && this.queued.size === 0 && this.sent.size <= 1
  }

  get lookOver(): Effect.Effect<void> {
    return this.look === undefined ? Effect.void : Deferred.await(this.look.over)
  }

  /** Another has taken its place. It closes once the KILL that it has sent, if any, is answered. */
  retire(): void {
    this.state = "Overdue"
    if (this.sent.size === 0) this.wire.close()
  }

  /** Interrupting it withdraws the KILL, unless that has been sent. */
  kill(victim: Victim, target: Target, patient: boolean): Effect.Effect<Outcome> {
    return Effect.async((resume) => {
      if (this.look !== undefined) return resume(Effect.zipRight(this.lookOver, this.kill(victim, target, patient)))
      if (!this.isUsable) return resume(Effect.succeed("unsent"))
      const order = { victim, target, patient, resume }
      this.queued.add(order)
      if (this.state === "Idle") {
        this.state = "Busy"
        this.owner.fork(this.drain)
      }
      return Effect.sync(() => this.forget(order))
    })
  }

  threadIsBusy({ lock, thread }: Victim): Effect.Effect<boolean | undefined> {
    const id = lock === undefined ? thread : `IS_USED_LOCK('${lock}')`
    const question = `SELECT id FROM information_schema.processlist WHERE id = ${id} AND command <> 'Sleep' LIMIT 1`
    return Effect.map(this.ask([question]), ({ failure, parts: [rows] }) =>
      failure === undefined && Array.isArray(rows) ? rows.length > 0 : undefined
    )
  }

  /** Keeps the connection from being cut for idleness. One that stays silent for `limit` is given up. */
  ping(limit: Duration.Duration): void {
    const { wire } = this
    if (this.state !== "Idle" || wire.isBusy) return
    const pinged = Effect.ignore(wire.call((done) => wire.connection.ping(done)))
    const sentAt = performance.now()
    const onSuccess = () => void (this.roundTrip = Math.min(this.roundTrip ?? Infinity, performance.now() - sentAt))
    const onTimeout = () => (this.state === "Idle" ? wire.fail(silent()) : undefined)
    this.owner.fork(Effect.timeoutTo(pinged, { duration: limit, onSuccess, onTimeout }))
  }

  private readonly drain: Effect.Effect<void> = Effect.gen(this, function* () {
    while (this.queued.size > 0) {
      const size = this.owner.route.takesMultipleStatements === true ? batchSize : 1
      const batch = Array.from(Iterable.take(this.queued, size))
      const { failure, parts } = yield* this.send(batch)
      this.settle(batch.splice(0, parts.length), "acknowledged")
      if (failure === undefined) continue
      if (failure.fate !== "answered") {
        this.settle(batch, failure.fate === "lost" ? "doubt" : "unsent")
        continue
      }
      // The server stops at an error, so the orders after that one were not carried out.
      const [failed, ...rest] = batch as [Order, ...Array<Order>]
      for (const order of rest) if (this.sent.delete(order)) this.queued.add(order)
      if (unsupported.has(failure.errno)) this.settle([failed], "unsupported")
      else if (failure.errno !== noSuchThread) this.settle([failed], "refused")
      else if (failed.victim.lock === undefined) this.settle([failed], "absent")
      else this.settle([failed], yield* this.withoutLock(failed.victim))
    }
    if (this.state === "Busy") this.state = "Idle"
  }).pipe(Effect.onInterrupt(() => Effect.sync(() => this.settle([...this.sent, ...this.queued], "doubt"))))

  private send(batch: ReadonlyArray<Order>): Effect.Effect<Transcript> {
    const { owner, wire } = this
    for (const order of batch) if (this.queued.delete(order)) this.sent.add(order)
    const watch = Effect.andThen(Effect.sleep(owner.timeout), () => Effect.sync(() => this.giveUp()))
    return Effect.raceFirst(
      wire.script(batch.map((order) => killSql(order, wire.flavor))),
      Effect.zipRight(watch, Effect.never)
    )
  }

  /** The reply is late. Others turn to a new connection, and this one closes when no patient KILL is left on it. */
  private giveUp(): void {
    const { wire } = this
    const impatient = Array.from(this.sent).filter((order) => !order.patient)
    if (impatient.length === this.sent.size) return wire.fail(silent())
    this.state = "Overdue"
    this.settle(impatient, "doubt")
    this.settle([...this.queued], "unsent")
    wire.onLost()
  }

  /** A thread that has dropped its lock and still runs a statement is out of reach, but not absent. */
  private withoutLock(victim: Victim): Effect.Effect<Outcome> {
    if (hasRestarted(victim.server, this.server)) return Effect.succeed("absent")
    return Effect.map(this.threadIsBusy({ ...victim, lock: undefined }), (busy) =>
      busy === false ? "absent" : "refused"
    )
  }

  ask(statements: ReadonlyArray<string>): Effect.Effect<Transcript> {
    return Effect.timeoutTo(this.wire.script(statements), {
      duration: this.owner.timeout,
      onSuccess: (transcript) => transcript,
      onTimeout: (): Transcript => {
        this.giveUp()
        return { parts: [], failure: silent() }
      }
    })
  }

  private forget(order: Order): boolean {
    const known = this.queued.delete(order) || this.sent.delete(order)
    if (this.state === "Overdue" && this.sent.size === 0) this.wire.close()
    return known
  }

  private settle(orders: ReadonlyArray<Order>, outcome: Outcome): void {
    for (const order of orders) if (this.forget(order)) order.resume(Effect.succeed(outcome))
  }
}
