// Decides when a server is asked why a statement is late. One look covers all our threads there, so many share it.
// Its times are real, since they are about the load on a real server.
import type { Driver } from "@effect-fanout/core/internal"
import { Effect } from "effect"
import { statusFlags } from "../wire/resultEnds.js"
import type { Transcript } from "../wire/wire.js"
import type { KillConnection, Victim } from "./killConnection.js"
import type { KillConnections } from "./killConnections.js"
import { questions, sightingIn, tooSlow, unknown } from "./sightings.js"

interface Look {
  readonly sentAt: number
  readonly threads: ReadonlySet<string>
  readonly flavor: Driver.Flavor
  /** Those who wait for the answer, and then the answer. */
  outcome: Array<(answer: Transcript | undefined) => void> | Transcript | undefined
}

/** For how many milliseconds a look stands for the present, and for how many a lock that it saw does. */
const current = { all: 10, locks: 120 }
/** Looks may take this share of the time. Each counts as at least `leastCost`, and up to `saved` can be saved up. */
const limit = { share: 0.05, leastCost: 10, saved: 200 }

const limited = unknown("limited", "Too many deadlines have passed of late for the server to be asked about each.")
const noWay = unknown("unsupported", "We have no spare connection to the server on which to ask about its threads.")

export class Lookout {
  private readonly latest = new WeakMap<KillConnection, Look>()
  /** Milliseconds of looking that may be spent, as of `at`. */
  private allowance = { left: limit.saved, at: 0 }
  private locksReadAt = -Infinity
  private serial = 0

  constructor(private readonly killer: KillConnections | undefined) {}

  /** A look that left before the statement did, at `sentAt`, may have seen the statement before it. */
  look(victim: Victim | undefined, sentAt: number, mayLockRows: boolean, done: (seen: Driver.Sighting) => void): void {
    const connection = victim && this.killer?.provenFor(victim)
    if (victim === undefined || connection === undefined) return done(noWay)
    const read = ({ flavor }: Look, answer: Transcript | undefined) =>
      answer === undefined ? tooSlow : sightingIn(answer, flavor, victim.thread, mayLockRows)

    let look = this.latest.get(connection)
    if (look !== undefined && (look.sentAt < sentAt || !look.threads.has(victim.thread))) look = undefined
    if (look !== undefined && !Array.isArray(look.outcome)) {
      const seen = read(look, look.outcome)
      const lasts = seen._tag === "RowLock" ? current.locks : current.all
      if (performance.now() - look.sentAt < lasts) return done(seen)
      look = undefined
    }
    const shared = look ?? this.start(connection, victim)
    if (Array.isArray(shared?.outcome)) shared.outcome.push((answer) => done(read(shared, answer)))
    else done(limited)
  }

  private start(connection: KillConnection, victim: Victim): Look | undefined {
    const { killer } = this
    const { wire } = connection
    const sentAt = performance.now()
    if (killer === undefined || !connection.isFree || this.spend(0) <= 0) return undefined
    const flavor = wire.flavor ?? "mysql"
    const threads = new Set([victim.thread, ...killer.threadsBeside(victim)])
    // To read MariaDB's lock tables any sooner would keep them from being renewed.
    const locks = flavor === "mysql" || sentAt - this.locksReadAt > 105
    const listeners: Look["outcome"] = []
    const look: Look = { sentAt, threads, flavor, outcome: listeners }
    this.latest.set(connection, look)
    const asked = Effect.tap(connection.ask(questions(flavor, [...threads].join(), ++this.serial, locks)), () =>
      wire.status & statusFlags.inTransaction ? connection.ask(["ROLLBACK"]) : Effect.void
    )
    killer.lend(victim, connection, asked, (answer) => {
      if (locks) this.locksReadAt = performance.now()
      this.spend(Math.max(limit.leastCost, performance.now() - sentAt))
      look.outcome = answer
      for (const listener of listeners) listener(answer)
    })
    return look
  }

  private spend(millis: number): number {
    const at = performance.now()
    const earned = Math.min(limit.saved, this.allowance.left + (at - this.allowance.at) * limit.share)
    this.allowance = { left: Math.max(earned - millis, -limit.saved), at }
    return this.allowance.left
  }
}
