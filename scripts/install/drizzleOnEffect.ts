// Drizzle 1.0's own Effect driver, on our client.
import { Database, Deadline } from "@effect-fanout/core"
import { Mysql } from "@effect-fanout/mysql"
import { sql } from "drizzle-orm"
import { makeWithDefaults } from "drizzle-orm/effect-mysql2"
import { int, mysqlTable } from "drizzle-orm/mysql-core"
import { Effect, Redacted } from "effect"
import assert from "node:assert/strict"

const visits = mysqlTable("visits", { id: int().primaryKey() })

await Effect.gen(function* () {
  const drizzle = yield* makeWithDefaults()
  yield* drizzle.execute(sql`CREATE TABLE visits (id INT PRIMARY KEY)`)
  yield* drizzle.transaction((tx) => tx.insert(visits).values({ id: 1 }))
  const again = yield* Effect.flip(Database.refine(drizzle.insert(visits).values({ id: 1 })))
  assert.equal(again._tag === "SqlError" && again.errno, 1062)
  const late = yield* Effect.flip(Deadline.within(drizzle.select({ slept: sql`SLEEP(600)` }).from(visits), 200))
  assert.deepEqual([late._tag, Database.isRetryable(late)], ["DeadlineExceeded", true])
}).pipe(
  Effect.provide(Mysql.layer({ url: Redacted.make(process.env.MYSQL_URL!), exactDates: true })),
  Effect.runPromise
)
console.log("Drizzle's Effect driver committed, and its late SELECT can be retried.")
