import type { Database, Done, Rejected, Shards, SqlError } from "@effect-fanout/core"
import { SortKey } from "@effect-fanout/mysql"
import { fromDrizzle, makeDrizzle } from "@effect-fanout/mysql/Drizzle"
import { fromKysely, makeKysely } from "@effect-fanout/mysql/Kysely"
import { datetime, int, mysqlTable } from "drizzle-orm/mysql-core"
import type { Effect, Stream } from "effect"
import { type Generated, sql } from "kysely"
import { expectTypeOf } from "vitest"

declare const db: Database.Database
declare const shards: Shards.Shards
declare const successOf: <A, E, R>(effect: Effect.Effect<A, E, R>) => A

interface Sale {
  id: number
  soldAt: Date | null
}
type Read<Row> = Database.Query<ReadonlyArray<Row>, SqlError | Rejected>

const sales = mysqlTable("sales", { id: int().primaryKey(), soldAt: datetime("sold_at") })
const drizzle = makeDrizzle()
const all = fromDrizzle(drizzle.select().from(sales))

expectTypeOf(db.query(all)).toEqualTypeOf<Read<Sale>>()
expectTypeOf(db.stream(all)).toEqualTypeOf<Stream.Stream<Sale, SqlError | Rejected>>()
expectTypeOf(successOf(db.write(fromDrizzle(drizzle.delete(sales))))).toEqualTypeOf<Done>()
// @ts-expect-error It has not been compiled.
db.query(drizzle.select().from(sales))

const orderBy = [SortKey.datetime("soldAt")]
expectTypeOf(successOf(shards.merge(all, { orderBy }))).toEqualTypeOf<Array<Sale>>()
expectTypeOf(successOf(shards.page(() => all, { orderBy, limit: 1 })).rows).toEqualTypeOf<Array<Sale>>()
expectTypeOf(
  successOf(shards.aggregate(all, { groupBy: [SortKey.number("id")], select: { last: { max: orderBy[0]! } } }))
).toEqualTypeOf<Array<{ readonly id: number; readonly last: Date | null }>>()
// @ts-expect-error A key is a field of the row, and not a column of the table.
shards.merge(all, { orderBy: [SortKey.datetime("sold_at")] })

const kysely = makeKysely<{ sales: { id: Generated<number>; soldAt: Date | null } }>()
const selected = fromKysely(kysely, kysely.selectFrom("sales").selectAll())

expectTypeOf(db.query(selected)).toEqualTypeOf<Read<Sale>>()
expectTypeOf(db.query(fromKysely(kysely, sql<Sale>`SELECT * FROM sales`))).toEqualTypeOf<Read<Sale>>()
expectTypeOf(successOf(db.write(fromKysely(kysely, kysely.deleteFrom("sales"))))).toEqualTypeOf<Done>()
expectTypeOf(successOf(shards.merge(selected, { orderBy }))).toEqualTypeOf<Array<Sale>>()
// @ts-expect-error It has not been compiled.
db.query(kysely.selectFrom("sales").selectAll())
