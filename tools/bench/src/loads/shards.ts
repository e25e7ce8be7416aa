// Runs in a worker: reads the orders of many schemas on one server.
import * as Reactivity from "@effect/experimental/Reactivity"
import type { Database, Shards } from "@effect-fanout/core"
import { MysqlShards, SortKey } from "@effect-fanout/mysql"
import { Array, Chunk, Duration, Effect, Redacted, Sink, Stream } from "effect"
import { createConnection, createPool } from "mysql2"

export const schemaOf = (index: number): string => `shard${index}`

const columns = "id, placed_at, customer, country, total"
/** Both give the same order. A number is its own key, while a DATETIME(6) takes one more column. */
const keys = { id: [SortKey.number("id")], "placed_at, id": [SortKey.datetime("placed_at"), SortKey.number("id")] }
export type Keys = keyof typeof keys

const orders = (sql: Database.Database) => sql`SELECT ${sql.literal(columns)} FROM orders`

const withShards = <A, E>(url: string, count: number, use: (shards: Shards.Shards) => Effect.Effect<A, E>) => {
  const entries = Array.makeBy(count, (index) => [
    schemaOf(index),
    { url: Redacted.make(url), schema: schemaOf(index) }
  ])
  return MysqlShards.make({ shards: Object.fromEntries(entries) }).pipe(
    Effect.flatMap(use),
    Effect.scoped,
    Effect.provide(Reactivity.layer),
    Effect.runPromise
  )
}

/** One read of every row, connecting included. */
export interface Reading {
  readonly rowsPerSecond: number
  readonly peakMegabytes: number
}

const timed = async (expected: number, read: () => Promise<number>): Promise<Reading> => {
  const start = performance.now()
  const count = await read()
  if (count !== expected) throw new Error(`Read ${count} rows of ${expected}.`)
  return {
    rowsPerSecond: (count * 1000) / (performance.now() - start),
    peakMegabytes: process.resourceUsage().maxRSS / 1024
  }
}

type Order = { readonly id?: unknown }

/** The ids count up in the merged order, so each row is checked. */
const follow = (last: number, rows: Chunk.Chunk<Order>): number =>
  Chunk.toReadonlyArray(rows).reduce<number>((last, { id }) => (id === last + 1 ? id : NaN), last)

/** Each gives the last id. The second makes an effect of each chunk, which can keep its rows alive for longer. */
const consumers = {
  foldLeftChunks: <E>(rows: Stream.Stream<Order, E>) => Stream.run(rows, Sink.foldLeftChunks(0, follow)),
  runForEachChunk: <E>(rows: Stream.Stream<Order, E>) => {
    let last = 0
    const consume = (chunk: Chunk.Chunk<Order>) => Effect.sync(() => (last = follow(last, chunk)))
    return Effect.map(Stream.runForEachChunk(rows, consume), () => last)
  }
}
export type Consumer = keyof typeof consumers

export const merged = (url: string, count: number, each: number, by: Keys, consumer: Consumer): Promise<Reading> =>
  timed(count * each, () =>
    withShards(url, count, (shards) =>
      consumers[consumer](shards.stream(orders, { orderBy: keys[by], limit: count * each }))
    )
  )

const readBare = (uri: string, schema: string, each: number, by: Keys) =>
  new Promise<number>((resolve, reject) => {
    const connection = createConnection({ uri, supportBigNumbers: true })
    let count = 0
    connection
      .execute(`SELECT ${columns} FROM ${schema}.orders ORDER BY ${by} LIMIT ?`, [each])
      .stream()
      .on("data", () => count++)
      .on("error", reject)
      .on("end", () => connection.end(() => resolve(count)))
  })

/** The same rows from bare mysql2 streams, side by side and in no common order. */
export const unmerged = (url: string, count: number, each: number, by: Keys): Promise<Reading> =>
  timed(count * each, async () => {
    const counts = await Promise.all(Array.makeBy(count, (index) => readBare(url, schemaOf(index), each, by)))
    return counts.reduce((sum, one) => sum + one)
  })

/** Microseconds for each shard of a merge of the first 20 rows. Every width sends the same number of statements. */
export const costPerShard = (url: string, count: number): Promise<{ readonly wall: number; readonly cpu: number }> =>
  withShards(url, count, (shards) =>
    Effect.gen(function* () {
      const statements = 3000
      const merge = Effect.filterOrDieMessage(
        shards.merge(orders, { orderBy: keys["placed_at, id"], limit: 20, within: "1 minute" }),
        (rows) => rows.length === 20 && rows.every(({ id }, index) => id === index + 1),
        "The merge gave the wrong rows."
      )
      const run = Effect.repeatN(merge, statements / count - 1)
      yield* run
      const [start, before] = [performance.now(), process.cpuUsage()]
      yield* run
      const { system, user } = process.cpuUsage(before)
      return { wall: ((performance.now() - start) * 1000) / statements, cpu: (system + user) / statements }
    })
  )

/** The revenue of a customer on one shard. Ten customers stand out, and only once all shards are added up. */
export const salesOf = (customer: string, shard: number): string =>
  `IF(${customer} % 97 = 0 AND ${customer} < 970, 1000 - ${customer} / 97, (${customer} * 7 + ${shard} * 13) % 900)`

const sales = (sql: Database.Database) => sql<{ customer: number; total: string }>`SELECT customer, total FROM sales`
const byCustomer = {
  groupBy: [SortKey.number("customer")],
  select: { revenue: { sum: "total" }, sales: "count" }
} as const

/** The second holds every group in memory. */
const topTens = {
  "orderBy and limit": (shards: Shards.Shards) =>
    shards.aggregate(sales, { ...byCustomer, orderBy: [["revenue", "desc"]], limit: 10 }),
  "all groups, sorted by the caller": (shards: Shards.Shards) =>
    Effect.map(shards.aggregate(sales, byCustomer), (groups) =>
      groups.sort((a, b) => Number(b.revenue) - Number(a.revenue)).slice(0, 10)
    )
}
export type TopTen = keyof typeof topTens

export interface Report {
  /** The first run also connects, finds every cache empty, and waits for V8's compiler. */
  readonly firstSeconds: number
  readonly seconds: number
  readonly cpuSeconds: number
  readonly peakMegabytes: number
}

const lastOf = <E>(runs: number, run: Effect.Effect<unknown, E>): Effect.Effect<Report, E> =>
  Effect.gen(function* () {
    const warmUps = yield* Effect.replicateEffect(Effect.timed(Effect.asVoid(run)), runs - 1)
    const [start, before] = [performance.now(), process.cpuUsage()]
    yield* run
    const { system, user } = process.cpuUsage(before)
    const seconds = (performance.now() - start) / 1000
    return {
      firstSeconds: warmUps[0] === undefined ? seconds : Duration.toSeconds(warmUps[0][0]),
      seconds,
      cpuSeconds: (system + user) / 1e6,
      peakMegabytes: process.resourceUsage().maxRSS / 1024
    }
  })

/** The last of `runs` top tens on one set. The customers must be 0, 97, 194 and so on. */
export const topTen = (url: string, count: number, way: TopTen, runs: number): Promise<Report> =>
  withShards(url, count, (shards) =>
    lastOf(
      runs,
      Effect.filterOrDieMessage(
        topTens[way](shards),
        (groups) => groups.length === 10 && groups.every(({ customer }, place) => customer === 97 * place),
        "The top ten is wrong."
      )
    )
  )

/** Each shard's groups from a bare pool, which combines nothing. */
export const bareGroups = (uri: string, count: number, runs: number): Promise<Report> => {
  const pool = createPool({ uri, connectionLimit: 10 }).promise()
  const groups = (index: number) =>
    pool.query(`SELECT customer, SUM(total), COUNT(*) FROM ${schemaOf(index)}.sales GROUP BY customer`)
  const run = Effect.promise(() => Promise.all(Array.makeBy(count, groups)))
  return Effect.runPromise(lastOf(runs, run)).finally(() => pool.end())
}
