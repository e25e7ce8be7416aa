import type { Driver } from "@effect-fanout/core"
import { type Duration, Effect, Iterable } from "effect"
import { lost } from "../wire/failure.js"
import type { Server } from "./server.js"
import type { Transcript, Wire } from "../wire/wire.js"

/** The thread of one link. Only `lock` ever names it in a KILL: a thread id can come to mean a stranger. */
export interface Victim {
  readonly server: Server
  readonly thread: number
  readonly lock: string
}

export type Target = "query" | "connection"

/** `"unsent"`: the control connection was lost first, so another can be tried. */
export type Outcome = Driver.KillResult | "unsent"

interface Order {
  readonly victim: Victim
  readonly target: Target
  readonly resume: (outcome: Effect.Effect<Outcome>) => void
}

const batchSize = 128
const noSuchThread = 1094

/**
 * MariaDB stalls a KILL of a thread in SLEEP for 2 seconds if the victim before it still holds the mutex that all
 * sleepers share. A short SLEEP of our own waits for that mutex. It gives 0, and MySQL skips the comment.
 */
const pace = "0 /*M! + SLEEP(0.0002) */"

/** The server looks the thread up and kills it in one statement. A lock that nobody holds gives error 1094. */
const killSql = ({ target, victim }: Order) =>
  `KILL ${target.toUpperCase()} IS_USED_LOCK(IF(${pace}, NULL, '${victim.lock}'))`

/** A connection that only sends KILLs. Those that arrive while it is busy go together in its next round trip. */
export class KillConnection {
  private readonly orders = new Set<Order>()
  private busy = false

  constructor(
    readonly wire: Wire,
    private readonly server: Server,
    private readonly timeout: Duration.Duration,
    private readonly fork: (work: Effect.Effect<void>) => void
  ) {}

  /** Interrupting it withdraws the KILL, unless that has been sent. */
  kill(victim: Victim, target: Target): Effect.Effect<Outcome> {
    return Effect.async((resume) => {
      if (this.wire.failure !== undefined) return resume(Effect.succeed("unsent"))
      const order = { victim, target, resume }
      this.orders.add(order)
      if (!this.busy) {
        this.busy = true
        this.fork(this.drain)
      }
      return Effect.sync(() => this.orders.delete(order))
    })
  }

  private readonly drain: Effect.Effect<void> = Effect.gen(this, function* () {
    while (this.orders.size > 0) {
      const batch = Array.from(Iterable.take(this.orders, batchSize))
      const { failure, parts } = yield* this.ask(batch.map(killSql))
      this.settle(batch.splice(0, parts.length), "acknowledged")
      if (failure === undefined) continue
      if (failure.fate !== "answered") this.settle(batch, failure.fate === "lost" ? "doubt" : "unsent")
      // The server stops at an error, so the orders after that one stay for the next round.
      else if (failure.errno === noSuchThread) yield* this.survey(batch)
      else this.settle(batch.slice(0, 1), "refused")
    }
    this.busy = false
  }).pipe(Effect.onInterrupt(() => Effect.sync(() => this.settle([...this.orders], "doubt"))))

  /**
   * The first of these orders found no lock. This settles it with all others that would find none, in one round trip.
   * A thread that has dropped its lock (RELEASE_ALL_LOCKS) and still runs a statement is out of reach, but not absent.
   */
  private survey(orders: ReadonlyArray<Order>): Effect.Effect<void> {
    const victims = orders.map((order) => order.victim)
    return Effect.map(
      this.ask([
        `SELECT ${victims.map(({ lock }) => `IS_USED_LOCK('${lock}') AS holder`).join()} LIMIT 1`,
        `SELECT id FROM information_schema.processlist WHERE info IS NOT NULL AND id <> CONNECTION_ID() ` +
          `AND id IN (${victims.map(({ thread }) => thread).join()}) LIMIT ${batchSize}`
      ]),
      ({ failure, parts }) => {
        if (failure !== undefined) return this.settle(orders.slice(0, 1), "refused")
        const [[holders], running] = parts as [[Array<unknown>], Array<[unknown]>]
        const threads = new Set(running.map(([thread]) => Number(thread)))
        orders.forEach((order, index) => {
          const { server, thread } = order.victim
          if (holders[index] === null) {
            this.settle([order], server.boot === this.server.boot && threads.has(thread) ? "refused" : "absent")
          } else if (index === 0) this.settle([order], "refused")
        })
      }
    )
  }

  private ask(statements: ReadonlyArray<string>): Effect.Effect<Transcript> {
    return Effect.timeoutTo(this.wire.script(statements), {
      duration: this.timeout,
      onSuccess: (transcript) => transcript,
      onTimeout: (): Transcript => {
        const failure = lost("ETIMEDOUT", "The control connection did not answer.")
        this.wire.fail(failure)
        return { parts: [], failure }
      }
    })
  }

  private settle(orders: ReadonlyArray<Order>, outcome: Outcome): void {
    for (const order of orders) if (this.orders.delete(order)) order.resume(Effect.succeed(outcome))
  }
}
