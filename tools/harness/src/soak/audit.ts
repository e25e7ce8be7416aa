// The checks that are made once the load has stopped.
import { type Database, Deadline } from "@effect-fanout/core"
import type { FaultProxy } from "@effect-fanout/mysql/testing"
import { type Duration, Effect, Either, Schedule } from "effect"
import { setFlagsFromString } from "node:v8"
import { runInNewContext } from "node:vm"
import type { Tally } from "./tally.js"
import type { Witness } from "./witness.js"

/** The bytes in use after a full collection. */
export const heapUsed: Effect.Effect<number> = Effect.sync(() => {
  setFlagsFromString("--expose-gc")
  runInNewContext("gc()")
  return process.memoryUsage().heapUsed
})

/** Compiled code and caches account for this much. It does not rise with the run's length. */
export const allowedGrowth = 6_000_000

export interface Audit {
  readonly tally: Tally
  readonly proxy: FaultProxy.FaultProxy
  /** How long clean-ups get to finish. */
  readonly patience: Duration.DurationInput
}

/** Looks until `done` holds or the patience is used up, and gives what it saw last. */
const settled = <A>({ patience }: Audit, look: Effect.Effect<A>, done: (seen: A) => boolean): Effect.Effect<A> =>
  Effect.repeat(look, {
    schedule: Schedule.passthrough(Schedule.spaced("200 millis").pipe(Schedule.upTo(patience))),
    until: done
  }) as Effect.Effect<A>

export const nothingRuns = (audit: Audit, witness: Witness): Effect.Effect<void> =>
  Effect.map(
    settled(audit, witness.busy, (threads) => threads.length === 0),
    (threads) =>
      threads.forEach(({ id, sql }) => audit.tally.breach("running", `Thread ${id}: ${sql ?? "a transaction"}`))
  )

export const socketsAtMost = (audit: Audit, most: number): Effect.Effect<void> =>
  Effect.map(
    settled(audit, audit.proxy.connections, ({ open }) => open <= most),
    ({ open }) => audit.tally.expect("pool", open <= most, () => `${open} sockets are open, and ${most} may be.`)
  )

/** Nothing is held, and every connection that the pool may have can be had at once, clean. */
export const poolIsWhole = (audit: Audit, db: Database.Database): Effect.Effect<void> =>
  Effect.gen(function* () {
    const quiet = ({ connecting, inUse, waiting }: Database.Stats) => connecting + inUse + waiting === 0
    const stats = yield* settled(audit, db.stats, quiet)
    audit.tally.expect("pool", quiet(stats), () => `At rest the pool is ${JSON.stringify(stats)}.`)
    const isClean = Effect.flatMap(db.session, (session) =>
      session.run(db<{ clean: number }>`SELECT @mine IS NULL AND @@autocommit AS clean`)
    )
    const all = yield* Effect.replicateEffect(isClean, stats.maxConnections).pipe(
      Effect.scoped,
      Deadline.within(audit.patience),
      Effect.either
    )
    if (Either.isLeft(all)) audit.tally.breach("pool", `Not every connection can be had: ${all.left.message}`)
    else if (all.right.some(({ rows }) => rows[0]?.clean !== 1))
      audit.tally.breach("pool", "A connection is not clean.")
    // One more sends the KILLs.
    yield* socketsAtMost(audit, stats.maxConnections + 1)
  })
