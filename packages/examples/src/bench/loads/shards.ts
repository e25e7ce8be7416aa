// Runs in a worker: reads the orders of many schemas on one server.
import * as Reactivity from "@effect/experimental/Reactivity"
import type { Database, Shards } from "@effect-fanout/core"
import { MysqlShards, SortKey } from "@effect-fanout/mysql"
import { Array, Chunk, Effect, Redacted, Stream } from "effect"
import { createConnection } from "mysql2"

export const schemaOf = (index: number): string => `shard${index}`

const columns = "id, placed_at, customer, country, total"
const orderBy = [SortKey.datetime("placed_at"), SortKey.number("id")]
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

/** The ids count up in the merged order, so each row is checked. */
export const merged = (url: string, count: number, each: number): Promise<Reading> => {
  const follow = (last: number, rows: Chunk.Chunk<{ readonly id?: unknown }>) =>
    Chunk.reduce(rows, last, (last, { id }) => (id === last + 1 ? id : NaN))
  return timed(count * each, () =>
    withShards(url, count, (shards) =>
      Stream.runFold(Stream.chunks(shards.stream(orders, { orderBy, limit: count * each })), 0, follow)
    )
  )
}

const readBare = (uri: string, schema: string, each: number) =>
  new Promise<number>((resolve, reject) => {
    const connection = createConnection({ uri, supportBigNumbers: true })
    let count = 0
    connection
      .execute(`SELECT ${columns} FROM ${schema}.orders ORDER BY placed_at, id LIMIT ?`, [each])
      .stream()
      .on("data", () => count++)
      .on("error", reject)
      .on("end", () => connection.end(() => resolve(count)))
  })

/** The same rows from bare mysql2 streams, side by side and in no common order. */
export const unmerged = (url: string, count: number, each: number): Promise<Reading> =>
  timed(count * each, async () => {
    const counts = await Promise.all(Array.makeBy(count, (index) => readBare(url, schemaOf(index), each)))
    return counts.reduce((sum, one) => sum + one)
  })

/** Microseconds for each shard of a merge of the first 20 rows. Every width sends the same number of statements. */
export const costPerShard = (url: string, count: number): Promise<{ readonly wall: number; readonly cpu: number }> =>
  withShards(url, count, (shards) =>
    Effect.gen(function* () {
      const statements = 3000
      const merge = Effect.filterOrDieMessage(
        shards.merge(orders, { orderBy, limit: 20, within: "1 minute" }),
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
