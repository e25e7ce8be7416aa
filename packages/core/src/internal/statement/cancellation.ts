// Stops a statement that nobody waits for, and decides whether its connection can be used again.
import { Deferred, Duration, Effect, Exit, FiberId } from "effect"
import type * as Driver from "../../Driver.js"
import type { Event } from "../../Timeline.js"
import { wholeMillis } from "../deadline/budget.js"
import { atMost, type Caller, emit } from "../deadline/caller.js"
import type { BackgroundTasks } from "../pool/backgroundTasks.js"
import type { CleanupResult } from "../pool/metrics.js"
import { race } from "../deadline/race.js"
import type { Policy } from "../pool/settings.js"
import type { PooledConnection } from "../pool/pooledConnection.js"

const firstPause = 5
const longestPause = 100

export class Cleaning {
  reply: Driver.Reply | undefined
  /** `open` means that the last KILL has no acknowledgement, so it could still hit the next statement. */
  private kill: "none" | "open" | "acknowledged" = "none"
  private result: CleanupResult = "unconfirmed"
  private readonly arrived = Deferred.unsafeMake<void>(FiberId.none)
  private readonly severed = Deferred.unsafeMake<void>(FiberId.none)

  constructor(
    private readonly background: BackgroundTasks,
    private readonly caller: Caller,
    readonly slot: PooledConnection
  ) {}

  /** A KILL may have touched the statement, which can then succeed with wrong rows. */
  get tainted(): boolean {
    return this.kill !== "none"
  }

  private get answered(): boolean {
    return this.reply !== undefined && !(this.reply._tag === "Failure" && this.reply.fate === "lost")
  }

  receive(reply: Driver.Reply): void {
    this.reply = reply
    if (this.answered) this.emit("Drained")
    else Deferred.unsafeDone(this.severed, Exit.void)
    Deferred.unsafeDone(this.arrived, Exit.void)
  }

  run(policy: Policy, then: () => void): void {
    const { caller, background, slot } = this
    const span = caller.trace?.start("fanout.cleanup", caller.span, { "fanout.cleanup.policy": policy._tag })
    this.emit("Cleanup", policy._tag)
    if (policy._tag === "close") slot.close()
    const warn = () =>
      Effect.logWarning(
        "A cancel is unconfirmed: its connection is closed, but the statement may still be running on the server."
      ).pipe(Effect.annotateLogs({ database: background.settings.name, connection: slot.link.id }))
    // The sleep lets the callers whose deadlines passed together come back before their clean-ups take the CPU.
    const cleanup = Effect.sleep(Duration.zero).pipe(
      Effect.flatMap(() => this.wait(policy)),
      Effect.flatMap(() => this.conclude()),
      Effect.onExit(() => (this.result === "unconfirmed" ? warn() : Effect.void))
    )
    background.fork(cleanup, () => {
      if (this.result === "unconfirmed") slot.close()
      this.emit("Cleaned", this.result)
      background.metrics.cleanups(this.result)(1)
      span?.attribute("fanout.cleanup.result", this.result)
      caller.trace?.end(span, Exit.void)
      then()
    })
  }

  private wait({ _tag, budget }: Policy): Effect.Effect<unknown> {
    if (_tag === "close") return Effect.void
    // Once the link is gone, waiting for a KILL QUERY's acknowledgement would only put off KILL CONNECTION.
    const over = _tag === "cancel" ? race(this.cancel(), Deferred.await(this.severed)) : Deferred.await(this.arrived)
    return atMost(over, wholeMillis(budget))
  }

  /** A KILL that arrives before its statement has started is lost, so it is repeated until the answer comes. */
  private cancel(): Effect.Effect<void> {
    return Effect.gen(this, function* () {
      for (let pause = firstPause; this.reply === undefined; pause = Math.min(pause * 2, longestPause)) {
        const before = this.kill
        this.kill = "open"
        this.emit("Kill", "query")
        const result = yield* this.slot.link.kill("query")
        if (result === "doubt") return
        this.kill = result === "acknowledged" ? result : before
        if (this.reply === undefined) yield* race(Deferred.await(this.arrived), Effect.sleep(pause))
      }
    })
  }

  private conclude(): Effect.Effect<unknown> {
    if (this.answered && this.kill !== "open" && !this.slot.closed) {
      this.result = this.tainted ? "cancelled" : "drained"
      return Effect.void
    }
    const stopped = this.answered
    this.slot.close()
    if (stopped) {
      this.result = "closed"
      return Effect.void
    }
    // The server does not notice a closed socket, and would go on to commit.
    this.emit("Kill", "connection")
    const kill = Effect.map(this.slot.link.kill("connection"), (result) => {
      if (result === "acknowledged" || result === "absent") this.result = "closed"
    })
    return atMost(kill, wholeMillis(this.background.settings.cleanupBudget))
  }

  private emit(tag: Event["_tag"], detail?: string): void {
    emit(this.caller, tag, this.background.settings.name, this.slot.link.id, detail)
  }
}
