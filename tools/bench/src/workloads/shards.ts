import { LocalServer } from "@effect-fanout/mysql/testing"
import { Mysql } from "@effect-fanout/mysql"
import { SqlClient } from "@effect/sql"
import { Array, Effect, Redacted } from "effect"
import type * as Load from "../loads/shards.js"
import { salesOf, schemaOf } from "../loads/shards.js"
import { median, pairedRatio, takeTurns } from "../rounds.js"
import { spawn } from "../worker.js"
import type { Workload } from "../workload.js"

const worker = spawn<typeof Load>(new URL("../loads/shards.js", import.meta.url))

/** Starts a server with `count` schemas of `each` orders, which interleave row by row. Gives its URL. */
const serve = (count: number, each: number, key: Load.Keys = "placed_at, id") =>
  Effect.gen(function* () {
    const { rootUrl } = yield* LocalServer.make()
    // The rows come from a join of this many numbers with themselves.
    const side = Math.ceil(Math.sqrt(each))
    const fill = Effect.gen(function* () {
      const sql = yield* SqlClient.SqlClient
      yield* sql`CREATE TABLE app.numbers (n INT PRIMARY KEY)`
      yield* sql`INSERT INTO app.numbers ${sql.insert(Array.makeBy(side, (n) => ({ n })))}`
      for (let index = 0; index < count; index++) {
        const schema = sql(schemaOf(index))
        yield* sql`CREATE DATABASE ${schema};
          CREATE TABLE ${schema}.orders (id BIGINT, placed_at DATETIME(6), customer VARCHAR(40), country CHAR(2),
            total DECIMAL(10, 2), PRIMARY KEY (${sql.literal(key)}));
          INSERT INTO ${schema}.orders
          SELECT id, TIMESTAMP '2025-01-01 00:00:00' + INTERVAL (id DIV 3) * 1234 MICROSECOND, CONCAT('Customer ', id),
            'FR', id MOD 10000 / 100
          FROM (SELECT (a.n * ${side} + b.n) * ${count} + ${index + 1} AS id FROM app.numbers a, app.numbers b
            WHERE a.n * ${side} + b.n < ${each}) ids ORDER BY id`.unprepared
      }
    })
    yield* Effect.provide(fill, Mysql.layer({ url: rootUrl }))
    return Redacted.value(rootUrl)
  })

const [shards, each] = [8, 125_000]
const consumers: ReadonlyArray<Load.Consumer> = ["foldLeftChunks", "runForEachChunk"]

const mergeBy = (key: Load.Keys) =>
  Effect.gen(function* () {
    const url = yield* serve(shards, each, key)
    const readers = yield* Effect.forEach(["unmerged", ...consumers] as const, (reader) =>
      Effect.map(worker, (run) =>
        reader === "unmerged" ? run(reader, url, shards, each, key) : run("merged", url, shards, each, key, reader)
      )
    )
    // The first read of each warms its process up.
    yield* Effect.all(readers)
    const results = yield* takeTurns(readers, 15, (read) => read)
    const [bare = [], ...ours] = results.map(([, samples]) => samples.map(({ rowsPerSecond }) => rowsPerSecond))
    return ours.map((speeds, at) => ({
      "ordered by": key,
      consumer: consumers[at] ?? "",
      "mysql2 unmerged, rows a second": median(bare),
      "merged, rows a second": median(speeds),
      "× mysql2": pairedRatio(speeds, bare)
    }))
  }).pipe(Effect.scoped)

export const shardMerge: Workload = Effect.map(Effect.all([mergeBy("id"), mergeBy("placed_at, id")]), (rows) => ({
  title: "A streaming merge of 8 × 125,000 rows",
  rows: rows.flat()
}))

export const shardMemory: Workload = Effect.gen(function* () {
  const url = yield* serve(shards, each * 10)
  const results = yield* takeTurns([each, each * 10], 3, (size) =>
    Effect.scoped(
      Effect.flatMap(worker, (run) => run("merged", url, shards, size, "placed_at, id", "runForEachChunk"))
    ).pipe(Effect.map(({ peakMegabytes }) => peakMegabytes))
  )
  const rows = results.map(([size, samples]) => ({
    rows: shards * size,
    "peak memory, MB": median(samples),
    "× the smaller": pairedRatio(samples, results[0]?.[1] ?? [])
  }))
  return { title: "The memory of a streaming merge of 8 shards", rows }
})

export const shardWidth: Workload = Effect.gen(function* () {
  const url = yield* serve(500, 20)
  const run = yield* worker
  const results = yield* takeTurns([50, 150, 500], 11, (count) => run("costPerShard", url, count))
  const [walls, cpus] = [
    (samples: Costs) => samples.map(({ wall }) => wall),
    (samples: Costs) => samples.map(({ cpu }) => cpu)
  ]
  const narrowest = results[0]?.[1] ?? []
  const rows = results.map(([schemas, samples]) => ({
    schemas,
    "µs a shard": median(walls(samples)),
    "× 50 schemas": pairedRatio(walls(samples), walls(narrowest)),
    "client CPU, µs a shard": median(cpus(samples)),
    "CPU × 50 schemas": pairedRatio(cpus(samples), cpus(narrowest))
  }))
  return { title: "A merge over the schemas of one server, on 10 connections", rows, chart: "µs a shard" }
})

type Costs = ReadonlyArray<Awaited<ReturnType<typeof Load.costPerShard>>>

/** Starts a server with `count` schemas. Each has a sale to the ten best customers, and `each` to a run of others. */
const serveSales = (count: number, each: number, customers: number) =>
  Effect.gen(function* () {
    const { rootUrl } = yield* LocalServer.make()
    const fill = Effect.gen(function* () {
      const sql = yield* SqlClient.SqlClient
      yield* sql`CREATE TABLE app.numbers (n INT PRIMARY KEY)`
      yield* sql`INSERT INTO app.numbers ${sql.insert(Array.makeBy(1000, (n) => ({ n })))}`
      const fillOne = (index: number) => {
        const schema = sql(schemaOf(index))
        return sql`CREATE DATABASE ${schema};
          CREATE TABLE ${schema}.sales (customer INT PRIMARY KEY, total DECIMAL(10, 2));
          INSERT INTO ${schema}.sales SELECT customer, ${sql.literal(salesOf("customer", index))} FROM (
            SELECT (a.n * 1000 + b.n + ${index * each}) % ${customers} AS customer FROM app.numbers a, app.numbers b
            WHERE a.n < ${each / 1000} AND b.n < ${each} UNION SELECT n * 97 FROM app.numbers WHERE n < 10
          ) customers ORDER BY customer`.unprepared
      }
      yield* Effect.forEach(Array.range(0, count - 1), fillOne, { concurrency: 4, discard: true })
    })
    yield* Effect.provide(fill, Mysql.layer({ url: rootUrl }))
    return Redacted.value(rootUrl)
  })

const bare = "mysql2 pool, not combined"
const ways: ReadonlyArray<Load.TopTen | typeof bare> = ["orderBy and limit", "all groups, sorted by the caller", bare]

/** Each sample has a new process, so that the peak of its memory is its own. */
const topTens = (count: number, each: number, customers: number, runs: number) =>
  Effect.gen(function* () {
    const url = yield* serveSales(count, each, customers)
    const results = yield* takeTurns(ways, 3, (way) =>
      Effect.scoped(
        Effect.flatMap(worker, (run) =>
          way === bare ? run("bareGroups", url, count, runs) : run("topTen", url, count, way, runs)
        )
      )
    )
    return results.map(([way, samples]) => ({
      call: way,
      groups: customers,
      ...(runs > 1 && { "first call, seconds": median(samples.map(({ firstSeconds }) => firstSeconds)) }),
      seconds: median(samples.map(({ seconds }) => seconds)),
      "client CPU, seconds": median(samples.map(({ cpuSeconds }) => cpuSeconds)),
      "peak memory, MB": median(samples.map(({ peakMegabytes }) => peakMegabytes))
    }))
  }).pipe(Effect.scoped)

export const shardTopTen: Workload = Effect.map(
  Effect.forEach([100_000, 1_000_000], (customers) => topTens(8, customers / 4, customers, 1)),
  (rows) => ({ title: "The ten best customers of 8 shards, with each customer on two", rows: rows.flat() })
)

export const shardThousands: Workload = Effect.map(topTens(3000, 50, 50_000, 2), (rows) => ({
  title: "The ten best customers of 3,000 schemas with 60 each, on 10 connections",
  rows
}))
