import { MysqlShards, Mysql } from "@effect-fanout/mysql"
import { LocalServer } from "@effect-fanout/mysql/testing"
import { Effect, Record } from "effect"
import { shardedReport } from "../programs/shardedReport.js"
import { count, type Example, labelled, versionOf } from "../runner/Example.js"

/** Each shard's orders: id, country, total, microsecond of the sale and status. */
const orders = {
  north: [
    [1, "FR", "521.34", 100, "paid"],
    [2, "DE", "0.10", 400, "paid"],
    [3, "FR", "521.33", 200, "paid"]
  ],
  south: [
    [4, "fr", "521.34", 500, "paid"],
    [5, "DE", "0.20", 300, "paid"],
    [6, "DE", "99.00", 600, "open"]
  ],
  slow: [[7, "US", "10.00", 700, "paid"]],
  down: [[8, "JP", "20.00", 800, "paid"]]
} as const

const fill = (server: LocalServer.LocalServer, shard: keyof typeof orders) =>
  Effect.gen(function* () {
    const root = yield* Mysql.make({ url: server.rootUrl })
    yield* root`CREATE DATABASE ${root(shard)}`
    const db = root.schema(shard)
    yield* db`CREATE TABLE orders (id BIGINT PRIMARY KEY, country CHAR(2) COLLATE utf8mb4_general_ci,
      total DECIMAL(10, 2), placed_at DATETIME(6), status ENUM('open', 'paid'), KEY (placed_at))`
    for (const [id, country, total, micros, status] of orders[shard]) {
      yield* db`INSERT INTO orders ${db.insert({ id, country, total, placed_at: `2025-06-01 12:00:00.000${micros}`, status })}`
    }
    return db
  })

export default {
  name: "sharded-report",
  about:
    "Four shards on three servers. One shard is stuck behind a lock and one server is down, " +
    "so the report comes from the other two, on time, and says what is missing.",
  ownServers: true,
  run: Effect.fn(function* ({ timeline }) {
    const start = LocalServer.make()
    const [shared, slow, down] = yield* Effect.all([start, start, start], { concurrency: "unbounded" })
    const homes = { north: shared, south: shared, slow, down }
    const admins = yield* Effect.all(Record.map(homes, fill))
    yield* down.kill
    const holder = yield* admins.slow.reserve
    yield* holder.executeUnprepared("LOCK TABLES orders WRITE", [], undefined)

    const shards = yield* MysqlShards.make({
      shards: Record.map(homes, (server, schema) => ({
        url: server.rootUrl,
        schema,
        exactDates: true,
        name: server === shared ? "north and south" : schema
      }))
    })
    // A running service has its connections open already.
    yield* shards.partial().scatter((sql) => Effect.all([sql`DO 0`, sql`DO 0`], { concurrency: 2 }))
    const { latest, revenue } = yield* timeline.record(shardedReport(shards))
    yield* timeline.settled

    const missing = ({ missing }: typeof latest | typeof revenue) =>
      missing.map(({ error, shard }) => `${shard} (${error.name})`).join(", ")
    const absent = "down (SqlError), slow (DeadlineExceeded)"
    const [de, fr] = revenue.value.map(({ country, orders, total }) => `${country}: ${total} from ${orders} orders`)
    const waiting =
      yield* admins.slow`SELECT 1 FROM information_schema.processlist WHERE state LIKE 'Waiting for table%'`
    return {
      ...labelled(
        [
          ["latest orders", latest.value.map(({ id }) => id).join(", "), "4, 2, 5"],
          ["newest at", latest.value[0]?.placed_at, "2025-06-01 12:00:00.000500"],
          ["revenue in Germany", de, "DE: 0.30 from 2 orders"],
          ["revenue in France", fr, "FR: 1564.01 from 3 orders"],
          ["answered", latest.answered.join(", "), "north, south"],
          ["missing", missing(latest), absent]
        ],
        {
          "FR and fr are one group": revenue.value.length === 2,
          "the revenue names the same missing shards": missing(revenue) === absent,
          "six statements were sent": count(yield* timeline.events, "Sent") === 6,
          "nothing still waits on the slow server": waiting.length === 0
        }
      ),
      serverVersion: yield* versionOf(admins.north)
    }
  })
} satisfies Example
