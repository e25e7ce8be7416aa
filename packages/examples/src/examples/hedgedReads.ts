import { Replicas } from "@effect-fanout/core"
import { Mysql } from "@effect-fanout/mysql"
import { LocalServer } from "@effect-fanout/mysql/testing"
import { Effect, Layer, Schedule } from "effect"
import { findPrice, replicasLayer } from "../programs/hedgedReads.js"
import { type Example, labelled, versionOf } from "../runner/Example.js"

const price = "24.90"
const patiently = Schedule.spaced("20 millis").pipe(Schedule.upTo("30 seconds"))
// MySQL cannot prepare LOCK TABLES.
const asRoot = (server: LocalServer.LocalServer) => Mysql.make({ url: server.rootUrl, protocol: "text" })

/** Writes on the primary, and waits until the row has reached both replicas. */
const setUp = Effect.gen(function* () {
  const { primary, replicas } = yield* LocalServer.replicated({ replicas: 2 })
  const [east, west] = replicas as [LocalServer.LocalServer, LocalServer.LocalServer]
  const db = yield* asRoot(primary)
  yield* db.unsafe(`GRANT ${primary.flavor === "mysql" ? "REPLICATION CLIENT" : "REPLICA MONITOR"} ON *.* TO app`)
  yield* db`CREATE TABLE products (name VARCHAR(40) PRIMARY KEY, price DECIMAL(8, 2) NOT NULL)`
  yield* db`INSERT INTO products VALUES ('lamp', ${price})`
  for (const replica of yield* Effect.forEach(replicas, asRoot)) {
    yield* Effect.retry(Effect.head(replica`SELECT price FROM products`), patiently)
  }
  return { east, west, serverVersion: yield* versionOf(db) }
})

export default {
  name: "hedged-reads",
  about:
    "A primary and two replicas. A lock stalls the east replica, so a read is hedged on the west one and the loser is " +
    "killed. Then the east replica crashes, and reads go on.",
  ownServers: true,
  run: Effect.fn(function* ({ timeline }) {
    const { east, serverVersion, west } = yield* setUp
    const services = yield* Layer.build(replicasLayer(east.url, west.url))
    const replicas = yield* Effect.provide(Replicas.Replicas, services)
    const find = Effect.provide(findPrice("lamp"), services)
    const seen = (tag: string, database: string) =>
      Effect.map(timeline.events, (all) => all.filter((one) => one._tag === tag && one.database === database))

    // Ordinary traffic earns the budget: one hedge for every twenty reads.
    const ordinary = replicas.read((db) => db.query(db`SELECT price FROM products`), { hedgeAfter: Infinity })
    yield* Effect.replicateEffect(ordinary, 200)

    const admin = yield* asRoot(east)
    const lock = yield* admin.session
    yield* lock.run(admin`LOCK TABLES products WRITE`)
    const reachedEast = Effect.map(seen("Sent", "east"), (events) => events.length > 0)
    const stalled = yield* Effect.repeat(timeline.record(find), { until: () => reachedEast, times: 9 })
    yield* timeline.settled
    const cleaned = (yield* seen("Cleaned", "east")).map(({ detail }) => detail)
    const waiting =
      yield* admin`SELECT id FROM information_schema.processlist WHERE user = 'app' AND info LIKE '%products%'`

    yield* east.kill
    const crashed = yield* timeline.record(Effect.replicateEffect(find, 4))

    return {
      ...labelled(
        [
          ["price while east is stalled", stalled, price],
          ["the read on east was", cleaned.join(), "cancelled"],
          ["reads left waiting on east", waiting.length, 0],
          ["right answers of 4 after east crashed", crashed.filter((one) => one === price).length, 4]
        ],
        { "every answer came from west": (yield* seen("Reaped", "east")).length === 0 }
      ),
      serverVersion
    }
  })
} satisfies Example
