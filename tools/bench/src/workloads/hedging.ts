import { type Database, Replicas } from "@effect-fanout/core"
import { Mysql } from "@effect-fanout/mysql"
import { LocalServer } from "@effect-fanout/mysql/testing"
import * as Reactivity from "@effect/experimental/Reactivity"
import { Duration, Effect, Fiber, Number as Num } from "effect"
import { median, pairedRatio, percentile, takeTurns } from "../rounds.js"
import type { Workload } from "../workload.js"

const reads = 5000

/** The first is the baseline. */
const contenders: Readonly<Record<string, Replicas.Options>> = {
  "no hedging": { hedgeAfter: Infinity },
  "default options": {},
  "after 10 ms": { hedgeAfter: "10 millis" }
}

// The server draws the stall, so a hedge is as likely to meet one as a first attempt.
const stalling = (db: Database.Database) => db.query(db`SELECT IF(RAND() < 0.01, SLEEP(0.2), 0) AS stalled`)

/** A status counter, summed over the servers. */
const counted = (servers: ReadonlyArray<Database.Database>, name: string) =>
  Effect.forEach(servers, (db) => db<{ Value: string }>`SHOW GLOBAL STATUS LIKE ${name}`.unprepared).pipe(
    Effect.map((all) => Num.sumAll(all.map(([row]) => Number(row?.Value))))
  )

export const hedging: Workload = Effect.gen(function* () {
  const { replicas: servers } = yield* LocalServer.replicated({ replicas: 2 })
  const databases = yield* Effect.forEach(servers, ({ url }) => Mysql.make({ url }))
  const counters = Effect.all([counted(databases, "Com_stmt_execute"), counted(databases, "Com_kill")])
  const sets = yield* Effect.forEach(Object.entries(contenders), ([name, options]) =>
    Effect.map(Replicas.make(Object.fromEntries(databases.entries()), options), (set) => ({ name, set }))
  )
  // Reads arrive at a fixed pace. Callers that wait their turn would load the set that hedges several times as hard.
  const load = (set: Replicas.Replicas, count: number) =>
    Effect.replicateEffect(Effect.delay(Effect.fork(Effect.timed(set.read(stalling))), "1 millis"), count).pipe(
      Effect.flatMap(Effect.forEach(Fiber.join)),
      Effect.map((all) => all.map(([elapsed]) => Duration.toMillis(elapsed)))
    )
  for (const { set } of sets) yield* load(set, 1000)

  const results = yield* takeTurns(sets, 5, ({ set }) =>
    Effect.gen(function* () {
      const before = yield* counters
      const times = yield* load(set, reads)
      const after = yield* counters
      const [extra, kills] = [after[0] - before[0] - reads, after[1] - before[1]]
      return { p50: median(times), tail: percentile(times, 0.999), extra, kills }
    })
  )
  const baseline = results[0]?.[1].map(({ tail }) => tail) ?? []
  const rows = results.map(([{ name }, samples]) => {
    const all = (key: keyof (typeof samples)[number]) => samples.map((sample) => sample[key])
    return {
      hedging: name,
      "p50, ms": median(all("p50")),
      "p99.9, ms": median(all("tail")),
      "p99.9 cut, ×": pairedRatio(baseline, all("tail")),
      "more reads, %": (100 * median(all("extra"))) / reads,
      "KILLs, % of reads": (100 * median(all("kills"))) / reads
    }
  })
  return { title: "Hedged reads, with 1% of reads stalled for 200 ms", rows, chart: "p99.9, ms" }
}).pipe(Effect.provide(Reactivity.layer))
