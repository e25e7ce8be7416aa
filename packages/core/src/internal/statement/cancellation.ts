// Stops statements that nobody waits for, and decides whether their connection can be used again.
//
// It is reused only when every reply has been read and every KILL has been acknowledged. A KILL that is still on its
// way could otherwise hit the next statement.
import { Deferred, Effect, Exit, FiberId, type Tracer } from "effect"
import type * as Driver from "../driver/driver.js"
import { backOff } from "../runtime/backOff.js"
import { race } from "../runtime/race.js"
import { type Caller, emit } from "../deadline/caller.js"
import type { Event } from "../deadline/recorder.js"
import type { BackgroundTasks } from "../runtime/backgroundTasks.js"
import type { CleanupResult } from "../runtime/metrics.js"
import type { PooledConnection } from "../pool/pooledConnection.js"
import type { Policy } from "../runtime/settings.js"
import { sleep } from "../pool/upkeep.js"

export const atOnce: Policy = { _tag: "close", budget: 0 }

const pauseAfter = backOff(5, 100)

const unconfirmed =
  "A cancel is unconfirmed: its connection is closed, but the statement may still be running on the server."
const cutShort =
  "DDL in a transaction, or a write after it, lost its connection before it ended. A migration may be recorded as " +
  "done without it: check the schema. If the database was closing, shutdownGrace makes it wait."

const signal = (): Deferred.Deferred<void> => Deferred.unsafeMake<void>(FiberId.none)

export class Cancellation {
  readonly span: Tracer.Span | undefined
  private replies: "pending" | "answered" | "lost" = "pending"
  private kill: "none" | "inFlight" | "acknowledged" | "inDoubt" = "none"
  private result: CleanupResult = "unconfirmed"
  /** More than one only for statements that share a round trip. */
  private unanswered = 0
  private readonly members: Array<() => void> = []
  /** Done at the next reply. */
  private news: Deferred.Deferred<void> | undefined
  private severed: Deferred.Deferred<void> | undefined
  /** While this is not done, the budget does not run. */
  private readonly patience: Deferred.Deferred<void> | undefined

  constructor(
    private readonly background: BackgroundTasks,
    private readonly caller: Caller,
    private readonly connection: PooledConnection,
    private readonly policy: Policy,
    patient: boolean
  ) {
    const name = policy._tag === "finish" ? "drain" : policy._tag
    this.span = caller.trace?.start("fanout.cleanup", caller.span, { "fanout.cleanup.policy": name })
    this.patience = patient ? signal() : undefined
    this.emit("Cleanup", name)
    if (policy._tag === "close") connection.close()
    // The callers whose deadlines passed together come back before their clean-ups take the CPU.
    background.soon(() => this.start())
  }

  /** A KILL may have touched the statement, which can then succeed with wrong rows. */
  get tainted(): boolean {
    return this.kill !== "none"
  }

  /** Adds a statement whose reply is still to come. `ended` is called when the connection is free or closed. */
  join(ended: () => void): void {
    this.unanswered++
    this.members.push(ended)
  }

  receive(reply: Driver.Reply): void {
    const { news } = this
    this.unanswered--
    this.news = undefined
    if (reply._tag === "Failure" && reply.fate === "lost") {
      this.replies = "lost"
      if (this.severed !== undefined) Deferred.unsafeDone(this.severed, Exit.void)
    } else if (this.unanswered === 0 && this.replies === "pending") {
      this.replies = "answered"
      this.emit("Drained")
    }
    if (news !== undefined) Deferred.unsafeDone(news, Exit.void)
  }

  /** Starts the budget of a patient clean-up. */
  hurry(): void {
    if (this.patience !== undefined) Deferred.unsafeDone(this.patience, Exit.void)
  }

  private start(): void {
    const { background, connection } = this
    const warn = () =>
      Effect.logWarning(this.policy._tag === "finish" ? cutShort : unconfirmed).pipe(
        Effect.annotateLogs({ database: background.settings.name, connection: connection.link.id })
      )
    const cleanup = Effect.suspend(() => this.wait()).pipe(
      Effect.flatMap(() => this.conclude()),
      Effect.onExit(() => (this.result === "unconfirmed" ? warn() : Effect.void))
    )
    background.fork(cleanup, () => {
      if (this.result === "unconfirmed") connection.close()
      this.emit("Cleaned", this.result)
      background.metrics.cleanups(this.result)(1)
      this.span?.attribute("fanout.cleanup.result", this.result)
      this.dismiss()
      this.caller.trace?.end(this.span, Exit.void)
    })
  }

  private dismiss(): void {
    for (const ended of this.members.splice(0)) ended()
  }

  private wait(): Effect.Effect<unknown> {
    const { patience, policy } = this
    if (policy._tag === "close" || this.replies !== "pending") return Effect.void
    const limit = sleep(policy.budget)
    const timeUp = patience === undefined ? limit : Effect.zipRight(Deferred.await(patience), limit)
    if (policy._tag !== "cancel" || this.connection.link.cancelMode === "none") return race(this.drain(), timeUp)
    // Once the link is gone, waiting for a KILL QUERY's acknowledgement would only put off KILL CONNECTION.
    return race(this.cancel(), race(Deferred.await((this.severed = signal())), timeUp))
  }

  private nextReply(): Effect.Effect<void> {
    return Deferred.await((this.news ??= signal()))
  }

  private drain(): Effect.Effect<void> {
    return Effect.whileLoop({ while: () => this.replies === "pending", body: () => this.nextReply(), step: () => {} })
  }

  /** A KILL that arrives before its statement has started is lost, so it is repeated until the answer comes. */
  private cancel(): Effect.Effect<void> {
    return Effect.gen(this, function* () {
      for (let tries = 0; this.replies === "pending";) {
        const { kill: before, unanswered } = this
        this.kill = "inFlight"
        const result = yield* this.send("query")
        this.kill = result === "doubt" ? "inDoubt" : result === "acknowledged" ? result : before
        if (result === "doubt") return
        if (this.unanswered === unanswered) yield* race(this.nextReply(), Effect.sleep(pauseAfter(tries)))
        tries = this.unanswered < unanswered ? 0 : tries + 1
      }
    })
  }

  private send(target: "query" | "connection"): Effect.Effect<Driver.KillResult> {
    const { home, link } = this.connection
    this.emit("Kill", target)
    return Effect.acquireUseRelease(
      Effect.sync(() => home.server.silence.ask("roundTrip")),
      () => (this.patience === undefined ? link.kill(target) : link.kill(target, true)),
      // A KILL may have to log in first, so its time is no measure of a round trip.
      (settle, exit) =>
        Effect.sync(() => settle(Exit.isSuccess(exit) && !["doubt", "refused"].includes(exit.value) ? "other" : "none"))
    )
  }

  private conclude(): Effect.Effect<unknown> {
    const { connection, kill } = this
    const answered = this.replies === "answered"
    if (answered && (kill === "none" || kill === "acknowledged") && !connection.closed) {
      this.result = this.tainted ? "cancelled" : "drained"
      return Effect.void
    }
    connection.close()
    if (answered) this.result = "closed"
    if (answered || this.policy._tag === "finish") return Effect.void
    // A retry goes to the new primary, so nobody has to wait until the old one lets go of its locks.
    if (connection.tenure === "deposed") this.dismiss()
    // The server does not notice a closed socket, and would go on to commit.
    const killed = Effect.map(this.send("connection"), (result) => {
      if (result === "acknowledged" || result === "absent") this.result = "closed"
    })
    return race(killed, sleep(this.background.settings.cleanupBudget))
  }

  private emit(tag: Event["_tag"], detail?: string): void {
    emit(this.caller, tag, this.background.settings.name, this.connection.link.id, detail)
  }
}
