import {
  Database,
  type DeadlineExceeded,
  type Inexact,
  type OutcomeUnknown,
  type Rejected,
  type Shards,
  type SqlError,
  type TooFewShards
} from "@effect-fanout/core"
import { MysqlShards, SortKey } from "@effect-fanout/mysql"
import { SqlClient } from "@effect/sql"
import { Effect, type Stream } from "effect"
import { expectTypeOf } from "vitest"

interface Order {
  id: number
  country: string
  total: string
  at: Date
}
declare const shards: Shards.Shards<number>
const orders = (sql: Database.Database) => sql<Order>`SELECT * FROM orders`
const orderBy = [SortKey.datetime("at", "desc"), SortKey.number("id")]
type Missed = SqlError | Rejected | DeadlineExceeded

expectTypeOf(shards.merge(orders, { orderBy })).toEqualTypeOf<Effect.Effect<Array<Order>, Missed | Inexact>>()
expectTypeOf(shards.stream(orders, { orderBy })).toEqualTypeOf<Stream.Stream<Order, SqlError | Rejected | Inexact>>()
expectTypeOf(shards.partial().page((sql) => sql<Order>`SELECT * FROM orders`, { orderBy, limit: 9 })).toEqualTypeOf<
  Effect.Effect<Shards.PartialResult<Shards.Page<Order>, Missed>, TooFewShards<Missed> | Rejected | Inexact>
>()

const existing = Effect.flatMap(SqlClient.SqlClient, (sql) => Effect.as(sql`DO 1`, 1))
expectTypeOf(shards.scatter(() => Effect.zipLeft(existing, Database.Database))).toEqualTypeOf<
  Effect.Effect<Map<string, number>, Missed | OutcomeUnknown>
>()

export const groups = shards.aggregate((sql) => sql<Order>`SELECT * FROM orders`, {
  groupBy: [SortKey.text("country")],
  select: { n: "count", revenue: { sum: "total" }, last: { max: SortKey.datetime("at") } }
})
expectTypeOf<Effect.Effect.Success<typeof groups>[number]>().toEqualTypeOf<{
  readonly country: string
  readonly n: number
  readonly revenue: string | null
  readonly last: Date | null
}>()

export const routed = MysqlShards.make({ shards: {}, route: (id: bigint) => `s${id % 2n}` })
expectTypeOf<Effect.Effect.Success<typeof routed>>().toEqualTypeOf<Shards.Shards<bigint>>()

// Rows without a type can be ordered by any name.
shards.merge((sql) => sql`SELECT * FROM orders`, { orderBy: [SortKey.text("anything")] })
// @ts-expect-error The rows have no such column.
shards.merge(orders, { orderBy: [SortKey.number("nope")] })
// @ts-expect-error Nor can it be summed.
shards.aggregate(orders, { select: { n: { sum: "nope" } } })
// @ts-expect-error Nor grouped by.
shards.aggregate(orders, { groupBy: [SortKey.text("nope")], select: { n: "count" } })
// @ts-expect-error The route takes numbers.
shards.route("7")
// @ts-expect-error A stream is never partial.
shards.partial().stream(orders, { orderBy })

export const topTen = shards.aggregate((sql) => sql<Order>`SELECT * FROM orders`, {
  groupBy: [SortKey.text("country")],
  select: { revenue: { sumDistinct: "total" }, days: { countDistinct: SortKey.datetime("at") } },
  having: (group) => group.days > 1 && group.country.length === 2,
  orderBy: [
    ["revenue", "desc"],
    ["country", "asc"]
  ],
  limit: 10
})
expectTypeOf<Effect.Effect.Success<typeof topTen>[number]>().toEqualTypeOf<{
  readonly country: string
  readonly revenue: string | null
  readonly days: number
}>()
// @ts-expect-error A group has only its keys and aggregates.
shards.aggregate(orders, { select: { n: "count" }, orderBy: [["id", "asc"]] })
// @ts-expect-error So has a condition.
shards.aggregate(orders, { select: { n: "count" }, having: [["total", ">", 1]] })

expectTypeOf(existing.pipe(Effect.asVoid, Effect.orDie, shards.on(7))).toEqualTypeOf<Effect.Effect<void, Rejected>>()

declare const lookUp: (id: number) => Effect.Effect<string, "unknown">
export const directed = MysqlShards.make({ shards: {}, route: lookUp })
declare const tenants: Effect.Effect.Success<typeof directed>
expectTypeOf(tenants.route(7)).toEqualTypeOf<Effect.Effect<Database.Database, Rejected | "unknown">>()
// @ts-expect-error The set's own tag is for keys that are strings.
MysqlShards.layer({ shards: {}, route: lookUp })
