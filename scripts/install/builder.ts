// `fromDrizzle`, on whichever Drizzle the project has.
import { Shards } from "@effect-fanout/core"
import { MysqlShards, SortKey } from "@effect-fanout/mysql"
import { fromDrizzle, makeDrizzle } from "@effect-fanout/mysql/Drizzle"
import { bigint, boolean, datetime, mysqlTable } from "drizzle-orm/mysql-core"
import { Effect, Redacted } from "effect"
import assert from "node:assert/strict"

const sales = mysqlTable("sales", {
  id: bigint({ mode: "number" }).primaryKey(),
  paid: boolean().notNull(),
  at: datetime().notNull()
})
const drizzle = makeDrizzle()
const rows = [9, 10].map((id) => ({ id, paid: true, at: new Date("2024-03-10T02:30:00Z") }))

const merged: ReadonlyArray<{ id: number; paid: boolean; at: Date }> = await Effect.gen(function* () {
  const shards = yield* Shards.Shards
  const db = yield* shards.route("a")
  yield* db`CREATE TABLE sales (id BIGINT PRIMARY KEY, paid BOOLEAN, at DATETIME)`
  yield* db.write(fromDrizzle(drizzle.insert(sales).values(rows)))
  return yield* shards.merge(fromDrizzle(drizzle.select().from(sales)), { orderBy: [SortKey.number("id")] })
}).pipe(
  Effect.provide(MysqlShards.layer({ shards: { a: { url: Redacted.make(process.env.MYSQL_URL!) } } })),
  Effect.runPromise
)
assert.deepEqual(merged, rows)
console.log("fromDrizzle wrote two rows and merged them.")
