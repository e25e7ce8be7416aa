import type { Database, Diagnosis } from "@effect-fanout/core"
import { Mysql } from "@effect-fanout/mysql"
import { LocalServer } from "@effect-fanout/mysql/testing"
import { Deferred, Effect, Schedule } from "effect"
import { advice, whySlow } from "../programs/whySlow.js"
import { type Example, versionOf } from "../runner/Example.js"

const grants = {
  mariadb: ["PROCESS ON *.*"],
  mysql: ["data_lock_waits", "data_locks", "threads", "events_transactions_current"].map(
    (table) => `SELECT ON performance_schema.${table}`
  )
}

/** Keeps a transaction open until the scope closes, as one does that calls a slow service. */
const checkout = (db: Database.Database) =>
  Effect.gen(function* () {
    const locked = yield* Deferred.make<void>()
    const steps = Effect.all([
      db`UPDATE stock SET qty = 0 WHERE id = 1`,
      Deferred.succeed(locked, undefined),
      Effect.never
    ])
    yield* Effect.forkScoped(Effect.withSpan(db.transaction(steps), "checkout"))
    yield* Deferred.await(locked)
  })

/** On a busy machine, the look at the server can itself be late. */
const wasLate = (why: Diagnosis.Diagnosis | undefined) => why?._tag === "Unknown" && why.reason !== "grant"

export default {
  name: "why-slow",
  about: "Five statements miss the same deadline, each for another reason. The error says which, and so what to do.",
  ownServers: true,
  run: Effect.fn(function* ({ timeline }) {
    const server = yield* LocalServer.make({ args: ["--performance-schema=ON"] })
    const admin = yield* Mysql.make({ url: server.rootUrl, protocol: "text" })
    yield* admin`CREATE TABLE stock (id INT PRIMARY KEY, qty INT)`
    yield* admin`INSERT INTO stock ${admin.insert(Array.from({ length: 500 }, (_, id) => ({ id, qty: 7 })))}`

    const take = (db: Database.Database) => db`UPDATE stock SET qty = qty - 1 WHERE id = 1`
    const migration = Effect.flatMap(admin.session, (session) => session.run(admin`LOCK TABLES stock WRITE`))
    const scan = (db: Database.Database) =>
      db`SELECT SUM(a.qty * b.qty * c.qty * d.qty) FROM stock a, stock b, stock c, stock d`

    /** Each cause gets a pool of its own, which logs in with the grants of that moment. */
    const provoke = <R>(
      maxConnections: number,
      obstacle: (db: Database.Database) => Effect.Effect<unknown, Error, R>,
      work: (db: Database.Database) => Effect.Effect<unknown, Error>
    ) =>
      Effect.gen(function* () {
        const db = yield* Mysql.make({ url: server.url, maxConnections })
        yield* Effect.replicateEffect(db`SELECT 1`, maxConnections, { concurrency: "unbounded" })
        yield* obstacle(db)
        const late = Effect.map(timeline.record(whySlow(work(db))), ([first]) => first)
        const again = Schedule.passthrough(Schedule.recurs(5))
        return yield* Effect.repeat(late, { schedule: again, while: (one) => wasLate(one?.why) }) as typeof late
      }).pipe(Effect.scoped)

    const Unknown = yield* provoke(2, checkout, take)
    for (const grant of grants[server.flavor]) yield* admin.unsafe(`GRANT ${grant} TO app`)
    const found = Object.entries({
      Unknown,
      RowLock: yield* provoke(2, checkout, take),
      MetadataLock: yield* provoke(1, () => migration, take),
      PoolBusy: yield* provoke(1, checkout, take),
      Working: yield* provoke(1, () => Effect.void, scan)
    })
    return {
      columns: ["statement", "cause", "what to do"],
      rows: found.map(([, late]) => [late?.statement, late?.why._tag, late && advice(late.why)]),
      checks: Object.fromEntries(found.map(([cause, late]) => [`${cause} is found`, late?.why._tag === cause])),
      serverVersion: yield* versionOf(admin)
    }
  })
} satisfies Example
